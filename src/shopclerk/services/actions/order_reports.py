"""Orders as they stand, each with what has become of the requests that were made about it."""

from sqlalchemy import Connection

from shopclerk.db.database import Database
from shopclerk.models.actions import Action
from shopclerk.models.caller import Caller
from shopclerk.models.proposals import ActionProgress, OrderReport
from shopclerk.models.shop import Order
from shopclerk.models.value import Clock
from shopclerk.services.actions.descriptions import outcome
from shopclerk.services.orders import action_queries, ownership
from shopclerk.services.orders.ledger import CurrentOrder
from shopclerk.services.orders.lookup import find_shop_order, stale_since
from shopclerk.settings import LiveConfig
from shopclerk.text.translator import Translator


class OrderReports:
    def __init__(self, database: Database, config: LiveConfig, clock: Clock) -> None:
        self._database = database
        self._config = config
        self._clock = clock

    def get(self, caller: Caller, order_id: str, language: str | None) -> OrderReport:
        with self._database.read() as connection:
            shop_order = find_shop_order(connection, caller, order_id, self._clock())
            return self._reports(connection, [shop_order], language)[0]

    def latest(self, caller: Caller, limit: int, language: str | None) -> list[OrderReport]:
        with self._database.read() as connection:
            found = ownership.latest_orders(
                connection, ownership.open_to(caller, self._clock()), limit
            )
            return self._reports(connection, found, language)

    def _reports(
        self, connection: Connection, found: list[Order], language: str | None
    ) -> list[OrderReport]:
        ids = [order.id for order in found]
        history = action_queries.on_orders(connection, ids)
        ages = stale_since(connection, self._config, self._clock(), ids)
        return [
            self._report(each, history, language).but(as_of=ages.get(each.id)) for each in found
        ]

    def _report(
        self, shop_order: Order, history: list[Action], language: str | None
    ) -> OrderReport:
        current = CurrentOrder.of(shop_order, history)
        translator = Translator(self._config.current().shop, language)
        requests = tuple(
            ActionProgress(
                action_id=action.id,
                kind=action.kind,
                status=action.stage,
                moves_money=bool(action.plan.movements),
                outcome=translator.say("outcome.overtaken", order=shop_order.id)
                if action.cancels_order and action.applied_at and current.overtook(action)
                else outcome(action, self._config.current().rules, translator),
            )
            for action in map(current.payable, history)
            if action.order_id == shop_order.id
            and action.confirmed_at
            and not action.facts.staff_only
        )
        order = current.order
        return OrderReport(
            **dict(order),
            paid=order.net_paid + order.pending_refunds,
            refunded=current.refunded([each for each in order.payments if not each.is_pending]),
            owed=current.owed,
            requests=requests,
        )
