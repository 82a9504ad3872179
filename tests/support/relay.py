"""Stands between a client and a server on loopback, and can go silent as a hung server does."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress


class Relay(socketserver.ThreadingTCPServer):
    def __init__(self, target_port):
        super().__init__(("127.0.0.1", 0), None)
        self.port, self._target_port = self.server_address[1], target_port
        self._is_flowing, self._sockets = threading.Event(), []
        self._is_flowing.set()

    @contextmanager
    def silent(self):
        """Connections are accepted and stay open, but nothing passes."""
        self._is_flowing.clear()
        try:
            yield
        finally:
            self._is_flowing.set()

    def finish_request(self, client, _address):
        self._is_flowing.wait()
        with socket.create_connection(("127.0.0.1", self._target_port)) as server:
            self._sockets.append(client)
            back = threading.Thread(target=self._pass_on, args=(server, client))
            back.start()
            self._pass_on(client, server)
            back.join()

    def _pass_on(self, source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                self._is_flowing.wait()
                target.sendall(data)
        _hang_up(target)

    def __enter__(self):
        threading.Thread(target=self.serve_forever).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        for each in self._sockets:
            _hang_up(each)
        self.server_close()


def _hang_up(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
