import subprocess
from socket import socket

from tests.support.serving import eventually, free_port, program


class RedisServer:
    """A throwaway Redis on loopback, which can be stopped and started again."""

    def __init__(self):
        self._port = free_port()
        self.url = f"redis://127.0.0.1:{self._port}/0"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self._port), "--save", ""]
        self.process = subprocess.Popen(
            [program("redis-server"), *options], stdout=subprocess.DEVNULL
        )
        eventually(self._is_listening)

    def stop(self):
        self.process.kill()
        self.process.wait()

    def _is_listening(self):
        with socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0
