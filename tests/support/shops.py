"""A Shopclerk under test, driven over HTTP as its users would drive it."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta

import httpx
import jwt

from shopclerk.models.value import utc_now
from shopclerk.wiring import Application

SECRET = "an-identity-secret-of-more-than-32-bytes"


class Clock:
    def __init__(self):
        self.ahead = timedelta()

    def __call__(self):
        return utc_now() + self.ahead

    def advance(self, **amount):
        self.ahead += timedelta(**amount)


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def token_for(customer_id, secret=SECRET, **claims):
    return jwt.encode({"sub": customer_id, "exp": utc_now() + timedelta(hours=1)} | claims, secret)


@dataclass
class Running:
    application: Application
    url: str
    http: httpx.Client
    stop: Callable[[], None] | None = None
    environment: dict = field(default_factory=dict)
    """What another process needs to find the database of this shop's home."""
    loop: asyncio.AbstractEventLoop | None = None

    def run_jobs(self):
        """On the server's own loop, since a connection to the model can be closed on no other."""
        asyncio.run_coroutine_threadsafe(self.application.jobs.run_due(), self.loop).result()

    def key(self, role):
        return self.application.services.access.create_key(role, name=f"test-{role}")[1]

    def chat(self, user_id="U10086"):
        """Signed in with a token, or a guest when there is no id."""
        return Chat(self.http, bearer(token_for(user_id)) if user_id else {})

    def order(self, order_id):
        response = self.http.get(f"/api/orders/{order_id}", headers=bearer(self.key("staff")))
        return response.raise_for_status().json()


@dataclass
class Chat:
    http: httpx.Client
    headers: dict
    conversation_id: str | None = None

    def say(self, message, **extras):
        body = {"message": message, "conversation_id": self.conversation_id, **extras}
        answer = (
            self.http.post("/api/chat", json=body, headers=self.headers).raise_for_status().json()
        )
        self.conversation_id = answer["conversation_id"]
        return answer

    def stream(self, message):
        """Yields (event, data) pairs as they arrive."""
        body = {"message": message, "conversation_id": self.conversation_id}
        with self.http.stream(
            "POST", "/api/chat/stream", json=body, headers=self.headers
        ) as response:
            for event, data in events_of(response.raise_for_status()):
                self.conversation_id = data.get("conversation_id", self.conversation_id)
                yield event, data

    def get(self, path):
        return self.http.get(path, headers=self.headers)

    def post(self, path, **options):
        return self.http.post(path, headers=self.headers, **options)

    def messages(self):
        return self.get(f"/api/chat/session/{self.conversation_id}").json()["messages"]


def events_of(response):
    event = None
    for line in response.iter_lines():
        if line.startswith("event: "):
            event = line.removeprefix("event: ")
        elif line.startswith("data: "):
            yield event, json.loads(line.removeprefix("data: "))


def tools_used(answer):
    return [step["name"] for step in answer["used_tools"]]
