"""A real shop, with a few hand-sized records, for testing the rules through the services."""

from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from shopclerk.models.caller import Caller
from shopclerk.models.imports import ImportOptions
from shopclerk.models.shop import ShopFile
from shopclerk.models.value import utc_now
from shopclerk.tools import MCP_TOOLS
from shopclerk.tools.definition import Call
from shopclerk.wiring import Application

ANN = Caller.customer("ann")
BOB = Caller.customer("bob")
STAFF = Caller.admin("sam")
TOOLS = {tool.name: tool for tool in MCP_TOOLS}

HOME = {"line1": "1 Old Road", "city": "Salem", "postal_code": "97301", "country": "USA"}
NEW_HOME = {"line1": "2 New Road", "city": "Bend", "postal_code": "97701", "country": "USA"}
CUSTOMERS = [
    {
        "id": "ann",
        "email": "ann@example.com",
        "address": HOME,
        "payment_methods": [
            {"id": "card", "kind": "credit_card"},
            {"id": "paypal", "kind": "paypal"},
            {"id": "gift", "kind": "gift_card", "balance": "15.00"},
        ],
    },
    {
        "id": "bob",
        "email": "bob@example.com",
        "payment_methods": [{"id": "bobs-gift", "kind": "gift_card", "balance": "500.00"}],
    },
]
PRICES = {
    "shirt": {
        "shirt-s": "20.00",
        "shirt-m": "20.00",
        "shirt-silk": "30.00",
        "shirt-plain": "10.00",
    },
    "lamp": {"lamp-white": "60.00", "lamp-black": "65.00"},
    "desk": {"desk-oak": "150.00"},
}
PRODUCTS = [
    {
        "id": name,
        "name": name.title(),
        "variants": [
            *(
                {"id": id_, "options": {"kind": id_.partition("-")[2]}, "price": p}
                for id_, p in prices.items()
            ),
            {"id": f"{name}-gone", "price": "1.00", "available": False},
        ],
    }
    for name, prices in PRICES.items()
]


def item(variant_id, quantity=1, price=None):
    name = variant_id.partition("-")[0]
    price = price or PRICES[name][variant_id]
    return {"variant_id": variant_id, "name": name.title(), "quantity": quantity, "price": price}


def paid(amount, method="card", kind="payment", **extras):
    return {"kind": kind, "amount": str(amount), "method_id": method, **extras}


def refunded(amount, method="card", **extras):
    return paid(amount, method, "refund", **extras)


def order(status, items=None, id="A1", days_ago=3, **fields):
    """By default Ann's two shirts and a lamp, 100.00 in all, paid in full by card."""
    items = items or [item("shirt-s", 2), item("lamp-white")]
    total = sum(Decimal(each["price"]) * each["quantity"] for each in items)
    total += sum(
        sign * Decimal(fields.get(name, 0))
        for name, sign in (("discount", -1), ("tax", 1), ("shipping", 1))
    )
    delivered = status == "delivered" and days_ago is not None
    return {
        "id": id,
        "customer_id": "ann",
        "currency": "USD",
        "status": status,
        "address": HOME,
        "items": items,
        "payments": [paid(total)],
        "delivered_at": (utc_now() - timedelta(days=days_ago)).isoformat() if delivered else None,
    } | fields


def swap(old, new):
    return {"from_variant_id": old, "to_variant_id": new}


@dataclass
class SmallShop:
    application: Application

    @property
    def services(self):
        return self.application.services

    def push(self, *orders, **records):
        self.services.imports.save(STAFF, ShopFile.model_validate({"orders": orders, **records}))

    def load(self, file, dry_run=False, **options):
        """Imports a file. What the import says about the file is then in `notes`."""
        imports = self.services.imports
        with imports.check(STAFF, file, ImportOptions(**options)) as checked_file:
            self.notes = "\n".join(checked_file.notes)
            return imports.take(STAFF, checked_file, dry_run=dry_run)

    def use(self, tool, caller=ANN, language=None, **arguments):
        if "order_id" in TOOLS[tool].signature.parameters:
            arguments.setdefault("order_id", "A1")
        return TOOLS[tool].run(Call(self.services, caller, language), arguments)

    def confirm(self, proposal, caller=ANN):
        return self.services.proposals.confirm(caller, proposal.action_id)

    def do(self, tool, caller=ANN, **arguments):
        return self.confirm(self.use(tool, caller, **arguments), caller)

    def decide(self, verb, proposal, *arguments, **options):
        decision = getattr(self.services.action_review, verb)
        return decision(STAFF, proposal.action_id, *arguments, **options)

    def answer(self, proposal, answer):
        return self.decide("answer", proposal, self.action(proposal).question.id, answer)

    def action(self, proposal, caller=STAFF):
        return self.services.proposals.get(caller, proposal.action_id)

    def to_do(self):
        return self.services.action_review.to_do(STAFF, 100, 0)

    def alerts(self):
        return [alert.kind for alert in self.services.alerts.open(STAFF)]

    def order(self, order_id="A1"):
        return self.services.order_reports.get(STAFF, order_id, None)

    def net(self, order_id="A1"):
        """Payments less refunds, by method."""
        net = {}
        for payment in self.order(order_id).payments:
            net[payment.method_id] = net.get(payment.method_id, 0) + payment.net
        return {method: f"{amount:.2f}" for method, amount in net.items() if amount}

    def gift_balance(self):
        return str(self.services.customers.get(ANN).payment_methods[2].balance)

    def record(self):
        return self.services.action_review.record(STAFF, None, None, 500, 0)

    def outbox(self):
        return self.services.outbox.latest(STAFF, None, 500, 0)
