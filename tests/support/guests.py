"""Guests with a browser each, who prove an order with the code that they are mailed."""

import re

from tests.support.serving import eventually
from tests.support.shops import Chat


def new_guest(shop):
    response = shop.http.get("/api/chat/sessions", headers={"X-Guest-Pass": "new"})
    return Chat(shop.http, {"X-Guest-Pass": response.headers["X-Guest-Pass"]})


def prove(guest, mailbox, order_id, email):
    """In the guest's conversation. Gives the reply that shows the order."""

    def codes():
        return [each for each in mailbox.letters if "code" in each["Subject"].lower()]

    earlier = len(codes())
    guest.say(f"Where is my order #{order_id}? My email is {email}")
    eventually(lambda: len(codes()) > earlier)
    answer = guest.say(re.search(r"\b\d{6}\b", codes()[-1].get_content())[0])
    assert order_id in answer["reply"]
    return answer
