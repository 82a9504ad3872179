"""A real SMTP server and a real webhook receiver, on loopback."""

import email
import email.policy
from collections import deque

from standardwebhooks import Webhook
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

WEBHOOK_SECRET = "whsec_dGhpcnR5LXR3by1ieXRlcy1vZi1zaWduaW5nLWtleSE="


class Mailbox:
    def __init__(self):
        self.letters = []
        self.refusals = deque()
        self.settings = {}

    async def handle_RCPT(self, server, session, envelope, address, options):
        if self.refusals:
            return self.refusals.popleft()
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        letter = email.message_from_bytes(envelope.content, policy=email.policy.default)
        letter.recipients = envelope.rcpt_tos
        self.letters.append(letter)
        return "250 OK"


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
