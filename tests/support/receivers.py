"""A real SMTP server and a real webhook receiver, on loopback."""

import asyncio
import email
import email.policy
from collections import defaultdict, deque
from contextlib import contextmanager

from aiosmtpd.smtp import SMTP
from anyio.from_thread import start_blocking_portal
from standardwebhooks import Webhook
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

WEBHOOK_SECRET = "whsec_dGhpcnR5LXR3by1ieXRlcy1vZi1zaWduaW5nLWtleSE="


class Mailbox:
    def __init__(self):
        self.letters = []
        self.answers = defaultdict(deque)
        """For each of MAIL, RCPT, DATA and QUIT, the next answers that it gets."""
        self.refusals = self.answers["RCPT"]
        self.settings = {}

    async def handle_MAIL(self, server, session, envelope, address, options):
        if self.answers["MAIL"]:
            return self.answers["MAIL"].popleft()
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if self.refusals:
            return self.refusals.popleft()
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.answers["DATA"]:
            return self.answers["DATA"].popleft()
        letter = email.message_from_bytes(envelope.content, policy=email.policy.default)
        letter.sender, letter.recipients = envelope.mail_from, envelope.rcpt_tos
        self.letters.append(letter)
        return "250 OK"

    async def handle_QUIT(self, server, session, envelope):
        return self.answers["QUIT"].popleft() if self.answers["QUIT"] else "221 Bye"


@contextmanager
def mail_server(mailbox, ssl_context=None, **options):
    """Runs on a loopback port, and gives its number.

    aiosmtpd's own controller closes its loop without closing the connections that are still open.
    """
    sessions, options = [], {"hostname": "localhost", "enable_SMTPUTF8": True} | options

    def new_session():
        sessions.append(SMTP(mailbox, **options))
        return sessions[-1]

    async def listen():
        loop = asyncio.get_running_loop()
        return await loop.create_server(new_session, "127.0.0.1", 0, ssl=ssl_context)

    async def hang_up():
        server.close()
        while still_open := [each.transport for each in sessions if each.transport]:
            for transport in still_open:
                transport.abort()
            await asyncio.sleep(0)

    with start_blocking_portal() as portal:
        server = portal.call(listen)
        try:
            yield server.sockets[0].getsockname()[1]
        finally:
            portal.call(hang_up)


class Backend:
    """Verifies each call with the Standard Webhooks library, as a shop's backend would."""

    def __init__(self):
        self.calls = []
        self.statuses = deque()
        self.settings = {}
        self.app = Starlette(routes=[Route("/", self._receive, methods=["POST"])])

    async def _receive(self, request):
        event = Webhook(WEBHOOK_SECRET).verify(await request.body(), dict(request.headers))
        self.calls.append((request.headers["webhook-id"], event))
        return Response(status_code=self.statuses.popleft() if self.statuses else 204)
