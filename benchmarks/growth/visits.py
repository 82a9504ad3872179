"""The turns and the desk's pages that are measured. Each checks that it got what it came for."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from benchmarks.growth.filling import number_of, surname_of
from benchmarks.growth.pattern import ADMIN, LONG_CONVERSATION, PERSON, WHOLESALER
from shopclerk.models.inbox import InboxFilter, InboxView
from shopclerk.models.tickets import TicketFilter
from shopclerk.services.hand_offs.overdue import alert_overdue
from tests.support.desk import Desk
from tests.support.shops import Chat, Running, bearer, tools_used
from tests.support.small_shop import STAFF, SmallShop, order

Visit = Callable[[], Callable[[], object]]
"""Makes ready, and gives the part that is measured."""

# The first copy is the oldest, and so the last that a search would come across by reading.
NUMBER, SURNAME = number_of(0), surname_of(0)
CUSTOMER, ORDER = f"C{NUMBER}07", f"{NUMBER}40"


@dataclass
class Visitor:
    shop: Running

    def turns(self) -> dict[str, Visit]:
        status, policy = f"Where is order {ORDER}?", "Who pays for return shipping?"
        wholesale = f"Where is order {NUMBER}99?"
        return {
            "Order status": partial(self._turn, CUSTOMER, status, "query_order_status"),
            "Tracking number": partial(self._turn, CUSTOMER, f"Track JP{ORDER}", "query_logistics"),
            "Cancel and confirm, two turns": self._cancel,
            "Policy question": partial(self._turn, CUSTOMER, policy, "search_knowledge_base"),
            "A guest's policy question": partial(self._turn, None, policy, "search_knowledge_base"),
            "Hand-off": self._hand_off,
            "Latest orders of a customer who placed 1% of all": partial(
                self._turn, WHOLESALER, "Show me my orders", "list_orders"
            ),
            "Order status in a conversation with 2% of all messages": partial(
                self._turn, WHOLESALER, wholesale, "query_order_status", LONG_CONVERSATION
            ),
        }

    def pages(self) -> dict[str, dict[str, Visit]]:
        """By the part of the desk."""
        services = self.shop.application.services
        Desk(self.shop.http).sign_in(ADMIN)
        talk = services.inbox.page(STAFF, InboxFilter(view=InboxView.ALL, search=ORDER), 1, 0)
        [ticket] = services.tickets.find(STAFF, TicketFilter(search=f"{NUMBER}72"), 1, 0)
        [action] = services.action_queues.on_order(STAFF, f"{NUMBER}70")
        inbox, tickets = "inbox?view=all", "tickets?view=all"
        pages = {
            "Inbox": ["inbox", "inbox?view=waiting", "inbox?view=mine", inbox, f"{inbox}&page=2"],
            "Inbox filters": [
                f"{inbox}&intent=question",
                f"{inbox}&intent=out_of_scope",
                f"{inbox}&outcome=unsolved",
                f"{inbox}&intent=order_status&outcome=unsolved",
            ],
            "Inbox searches": [
                "inbox?q=birthday",
                *(f"{inbox}&q={q}" for q in (ORDER, SURNAME, f"{CUSTOMER}@example.com")),
                *(f"{inbox}&q={q}" for q in ("birthday", "运费", "zeppelin", f"order+{ORDER}")),
            ],
            "A conversation": [f"inbox/{talk.conversations[0].conversation_id}"],
            "The long conversation": [f"inbox/{LONG_CONVERSATION}"],
            "Tickets": ["tickets", "tickets?view=resolved", tickets, f"tickets/{ticket.id}"],
            "Ticket filters and searches": [
                "tickets?priority=normal",
                *(f"{tickets}&{each}" for each in ("priority=urgent", "assignee=Nobody")),
                *(f"{tickets}&q={q}" for q in (ticket.id, "broken", "zeppelin")),
            ],
            "To do": [
                *(f"todo/{queue}" for queue in ("approve", "confirm", "carry_out", "receive")),
                f"todo/receive?q={NUMBER}70",
                "todo/alerts",
            ],
            "Outbox and record": [
                *("todo/outbox", "todo/outbox?view=all"),
                *("todo/record", f"todo/record?q={NUMBER}70"),
            ],
            "Orders and their searches": [
                "orders",
                *(f"orders?q={q}" for q in (ORDER, f"JP{ORDER}", f"{CUSTOMER}@example.com")),
                *(f"orders?q={q}" for q in (f"Hana+{SURNAME}", "a")),
            ],
            "An order, a customer, an action": [
                f"orders/{ORDER}",
                f"customers/{CUSTOMER}",
                f"privacy/export?customer={CUSTOMER}",
                f"actions/new?kind=request_refund&order={NUMBER}73",
                f"actions/{action.id}",
            ],
            "The customer who placed 1% of all orders": [f"customers/{WHOLESALER}"],
            "Knowledge": [
                *("knowledge", "knowledge/new", "knowledge/document?source=returns.md"),
                "knowledge/try?q=Who+pays+for+return+shipping",
            ],
            "Unanswered questions": ["knowledge/unanswered"],
            "Overview": [f"overview?days={days}" for days in (7, 30, 90, 365)],
            "Analyst, Import, the navigation's counts": ["analyst", "imports", "counts"],
        }
        return {
            part: {path: partial(self._get, f"/staff/{path}") for path in paths}
            for part, paths in pages.items()
        }

    def chores(self) -> dict[str, Visit]:
        application, services = self.shop.application, self.shop.application.services
        tasks = (
            services.hand_offs.end_idle,
            services.turns.expire_idempotency_keys,
            services.inbox.index_messages,
            services.inbox.alert_overdue,
            services.overviews.recount,
            services.action_review.catch_up,
        )
        return {
            "`/metrics`": partial(self._get, "/metrics", bearer(self.shop.key("staff"))),
            "The jobs of every minute": lambda: lambda: [task() for task in tasks],
            "The look for what is overdue": lambda: partial(
                alert_overdue,
                application.database,
                services.alerts,
                services.config,
                services.clock(),
            ),
        }

    def _get(self, path: str, headers: dict[str, str] | None = None) -> Callable[[], object]:
        return lambda: self.shop.http.get(path, headers=headers).raise_for_status()

    def _turn(
        self, customer_id: str | None, said: str, tool: str, conversation_id: str | None = None
    ) -> Callable[[], object]:
        chat = self.shop.chat(customer_id)
        chat.conversation_id = conversation_id
        return partial(_say, chat, said, tool)

    def _cancel(self) -> Callable[[], object]:
        customer_id, order_id = f"C{NUMBER}08", str(secrets.randbelow(10**11) + 10**11)
        SmallShop(self.shop.application).push(
            order("pending", id=order_id, customer_id=customer_id)
        )
        chat = self.shop.chat(customer_id)

        def cancel() -> None:
            _say(chat, f"Cancel order {order_id}, I ordered it by mistake", "cancel_order")
            assert "You have requested to cancel" in chat.say("yes")["reply"]

        return cancel

    def _hand_off(self) -> Callable[[], object]:
        return self._turn(f"newcomer-{secrets.token_hex(4)}", PERSON, "transfer_to_human")


def _say(chat: Chat, said: str, tool: str) -> None:
    answer = chat.say(said)
    assert tool in tools_used(answer), answer
