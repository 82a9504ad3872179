"""A shop whose products' names do not say what they are, and a customer who talks to it."""

import asyncio

import pytest

from shopclerk.models.conversations import IncomingMessage
from tests.support.small_shop import ANN, order

GOODS = {
    "storm": ("Stormline", "A hooded coat for wet days. Wash it cold.", "120.00"),
    "nook": ("Nook", "A knitted hat in lambswool.", "25.00"),
    "cup": ("Morning Tumbler", "A glazed cup.", "10.00"),
    "glow": ("Glow 3", "A reading lamp with a clamp.", "40.00"),
    "tote": ("Market Tote", "", "18.00"),
    "soap": ("Lavender Soap", "", "5.00"),
    "scarf": ("Fjord Scarf", "", "30.00"),
    "kettle": ("Quick Kettle", "", "35.00"),
}
OPTIONS = {
    "storm": [{"colour": colour, "size": size} for colour in ("green", "blue") for size in "ML"],
    "nook": [{"colour": "grey"}, {"colour": "red"}],
}
PRODUCTS = [
    {
        "id": id_,
        "name": name,
        "description": description,
        "variants": [
            {"id": "-".join([id_, *options.values()]), "options": options, "price": price}
            for options in OPTIONS.get(id_, [{}])
        ],
    }
    for id_, (name, description, price) in GOODS.items()
]


def line(variant_id, quantity=1):
    name, _, price = GOODS[variant_id.partition("-")[0]]
    return {"variant_id": variant_id, "name": name, "quantity": quantity, "price": price}


class Shopper:
    """Ann. Each call of `ask` is a new conversation."""

    def __init__(self, shop):
        self.shop = shop

    def ask(self, *messages):
        self._conversation_id = self.shop.services.conversations.start(ANN).id
        return self.say(*messages)

    def say(self, *messages):
        for message in messages:
            incoming = IncomingMessage(message=message)
            turn = self.shop.application.agent.respond(ANN, self._conversation_id, incoming)
            answer = asyncio.run(turn)
        return answer

    def request(self, *messages):
        answer = self.ask(*messages)
        assert answer.pending_action, (messages, answer.reply)
        return answer.pending_action.request


@pytest.fixture
def shopper(open_shop):
    """Order 7001 has yet to ship, and 7002 and 7003 have arrived."""
    shop = open_shop(
        shop='currency = "USD"\nlanguages = ["en", "de", "fr", "zh"]',
        rules='non_returnable = ["Lavender Soap"]\nreturn_fee = { USD = "4.00" }',
    )
    shop.push(
        order("pending", [line("nook-grey"), line("scarf")], id="7001"),
        order("delivered", [line("storm-green-M"), line("cup", 3), line("tote")], id="7002"),
        order("delivered", [line("glow"), line("soap"), line("kettle")], id="7003"),
        products=PRODUCTS,
    )
    return Shopper(shop)
