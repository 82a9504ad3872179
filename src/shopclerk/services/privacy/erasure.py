"""One erasure, inside its transaction. The models' own marks say which fields it removes."""

import json
import re
from dataclasses import replace
from datetime import datetime

from sqlalchemy import Connection

from shopclerk.db.fingerprints import Fingerprints
from shopclerk.models.actions import Action, Stage
from shopclerk.models.emails import EMAIL
from shopclerk.models.notifications import Delivery, DeliveryStatus
from shopclerk.models.personal import Eraser
from shopclerk.models.proposals import Proposal
from shopclerk.models.shop import Address, Order
from shopclerk.models.value import ERASED, comparable
from shopclerk.services.auth import identity_queries
from shopclerk.services.conversations import conversation_queries
from shopclerk.services.datasets import live_queries
from shopclerk.services.imports import tombstone_queries
from shopclerk.services.imports.erasure_filter import eraser_of
from shopclerk.services.imports.tombstone_queries import ErasedOrder
from shopclerk.services.notifications import outbox_queries
from shopclerk.services.orders import shop_queries
from shopclerk.services.privacy import erasure_queries
from shopclerk.services.privacy.customer_data import CustomerData
from shopclerk.services.profiles.profiles import erase_profile
from shopclerk.services.tickets import ticket_queries
from shopclerk.text.characters import HAN

NOWHERE = Address(line1=ERASED)
FULL_NAME = re.compile(rf"\w\S* .*\w|[{HAN}]{{2}}")


class Erasure:
    """Removes one customer's personal data within one transaction."""

    def __init__(self, connection: Connection, held: CustomerData, now: datetime) -> None:
        """Finds everything first, since each step removes what the search goes by."""
        self._connection = connection
        self._now = now
        self._person = held.person
        self._orders, self._orders_of_others = held.orders, held.orders_of_others
        self._actions, self._requests = held.actions, held.requests_on_orders_of_others
        self._actions_of_others = held.actions_of_others
        self._tickets_of_others = held.tickets_of_others
        self.tickets = [*held.tickets, *held.doubtful_tickets]
        self.conversations = [*held.conversations, *held.doubtful_conversations]
        self._emails = held.person.emails.union(filter(None, (o.email for o in held.orders)))
        self._fingerprints = Fingerprints.for_writing(connection)
        self._eraser = eraser_of(held.person.ids, self._fingerprints)

    def lock_out_writers(self) -> None:
        """In the order in which everyone else takes these locks."""
        for conversation_id in sorted(each.id for each in self.conversations):
            conversation_queries.get_locked(self._connection, conversation_id)
        for owner in sorted({owner for owner, _ in (*self.tickets, *self._tickets_of_others)}):
            ticket_queries.lock_owner(self._connection, owner)

    def carry_out(self) -> None:
        self._leave_tombstones()
        self._erase_account()
        self._erase_orders()
        self._erase_actions()
        self._erase_tickets()
        for conversation in self.conversations:
            conversation_queries.remove(self._connection, conversation.id)
        self._erase_deliveries()
        self._erase_address_from_deliveries()
        live_queries.remove_analysts_sessions_with(self._connection, self._identifying_words())

    def _leave_tombstones(self) -> None:
        def tombstone(order: Order, *, only_email: bool) -> ErasedOrder:
            return ErasedOrder(
                order_id=order.id,
                platform_id=order.platform_id,
                email_fingerprint=self._fingerprints.of(order.email),
                only_email=only_email,
            )

        whole = [tombstone(order, only_email=False) for order in self._orders]
        in_part = [tombstone(order, only_email=True) for order in self._orders_of_others]
        tombstone_queries.add_orders(self._connection, [*whole, *in_part])
        names = set(map(self._fingerprints.of, self._person.ids | self._person.unshared_emails))
        last = max(filter(None, (order.placed_at for order in self._orders)), default=None)
        tombstone_queries.add_buyer(self._connection, names, last, self._now)

    def _erase_account(self) -> None:
        connection, person = self._connection, self._person
        for id_ in sorted(person.ids):
            erase_profile(connection, id_, self._now, keeps_id=id_ not in self._eraser.pseudonyms)
        identity_queries.remove_verified_emails(connection, person.ids)
        erasure_queries.remove_guest_codes(connection, self._emails)
        if person.account:
            erasure_queries.remove_customer(connection, person.id)
            shop_queries.save_customers(connection, [self._eraser.erased(person.account)])

    def _erase_orders(self) -> None:
        theirs = map(self._eraser.erased, self._orders)
        others = (order.but(email=None) for order in self._orders_of_others)
        shop_queries.save_orders(self._connection, [*theirs, *others])

    def _erase_actions(self) -> None:
        """On an order of somebody else's, only the address and their own request are theirs."""
        for action in self._actions_of_others:
            mailed_to, to = action.mailed_to, action.plan.recipient
            plan = action.plan.but(recipient=to and self._without_address(to))
            mailed_to = None if mailed_to in self._person.emails else mailed_to
            erasure_queries.save_action(
                self._connection, action.but(mailed_to=mailed_to, plan=plan)
            )
        for action in self._actions:
            erasure_queries.save_action(self._connection, _money_only(action, self._eraser))
        for action in self._requests:
            erased = _money_only(action, self._eraser)
            its_own = {name: getattr(action, name) for name in ("plan", "baseline")}
            erasure_queries.save_action(self._connection, erased.but(**its_own))
        ids = [action.id for action in (*self._actions, *self._requests)]
        erasure_queries.erase_from_record(self._connection, ids, self._eraser)

    def _erase_tickets(self) -> None:
        pseudonyms = self._eraser.pseudonyms
        for owner, ticket in self.tickets:
            ticket_queries.save(
                self._connection, pseudonyms.get(owner, owner), ticket.erased(self._eraser)
            )
        for owner, ticket in self._tickets_of_others:
            # An address that is not the erased person's is how staff reach the ticket's writer.
            email = None if ticket.email in self._person.unshared_emails else ticket.email
            words = {"subject": ticket.subject, "timeline": ticket.timeline, "email": email}
            ticket_queries.save(self._connection, owner, self._eraser.erased(ticket).but(**words))

    def _erase_deliveries(self) -> None:
        """A webhook about money that the shop has yet to get stays, or a refund would be lost."""
        connection = self._connection
        actions = {action.id: action for action in (*self._actions, *self._requests)}
        due = [
            each
            for each in erasure_queries.deliveries_about(connection, actions)
            if _is_news_for_the_shop(each, actions[each.about])
        ]
        for each in due:
            eraser = _sparing_planned_ids(self._eraser, actions[each.about])
            event = json.loads(each.body)
            data = eraser.erased(Proposal.model_validate(event["data"])).model_dump(mode="json")
            body = json.dumps(event | {"data": data}, ensure_ascii=False)
            erasure_queries.rewrite_delivery(connection, each.id, body)
        subjects = [*actions, *(each.id for each in self.conversations)]
        subjects += [ticket.id for _, ticket in self.tickets]
        outbox_queries.remove_about(connection, subjects, but_for=[each.id for each in due])
        ids = [ticket.id for _, ticket in self._tickets_of_others]
        unsent = [
            each.id
            for each in erasure_queries.deliveries_about(connection, ids)
            if each.status is not DeliveryStatus.SENT and each.recipient not in self._emails
        ]
        outbox_queries.remove_about(connection, ids, but_for=unsent)
        erasure_queries.remove_mail_to(connection, self._emails)

    def _erase_address_from_deliveries(self) -> None:
        """Those about other people's requests and tickets, which may still have to go out."""
        subjects = [action.id for action in self._actions_of_others]
        for _, ticket in self._tickets_of_others:
            subjects += filter(None, (ticket.id, ticket.conversation_id))
        erasure_queries.remove_mail_to(self._connection, self._person.unshared_emails, subjects)
        for each in erasure_queries.deliveries_about(self._connection, subjects):
            body = self._without_address(each.body)
            erasure_queries.rewrite_delivery(self._connection, each.id, body)

    def _without_address(self, text: str) -> str:
        emails = self._person.unshared_emails
        return EMAIL.sub(lambda found: ERASED if found[0] in emails else found[0], text)

    def _identifying_words(self) -> set[str]:
        """A first name alone could be anybody's."""
        account = self._person.account
        names = {order.customer_name for order in self._orders} | {account.name if account else ""}
        return set(map(comparable, (*self._emails, *filter(FULL_NAME.match, names))))


def _money_only(action: Action, eraser: Eraser) -> Action:
    """The plan still shows that it had an address, which no longer lies over the shop's."""
    erased, plan = _sparing_planned_ids(eraser, action).erased(action), action.plan
    return erased.but(
        stage=Stage.EXPIRED if action.stage is Stage.PROPOSED else action.stage,
        plan=erased.plan.but(address=plan.address and NOWHERE, recipient=plan.recipient and ERASED),
        baseline=erased.baseline.but(address_has_changed=True),
    )


def _sparing_planned_ids(eraser: Eraser, action: Action) -> Eraser:
    """Planning has checked those, and staff cannot approve the request without them."""
    variants = (line.replacement.id for line in action.plan.lines if line.replacement)
    methods = (each.method_id for each in action.plan.movements if each.method_id)
    return replace(eraser, spared={*variants, *methods})


def _is_news_for_the_shop(delivery: Delivery, action: Action) -> bool:
    """Without its address or its text, a change of address or a notification says nothing."""
    is_due = delivery.channel == "webhook" and delivery.status is not DeliveryStatus.SENT
    is_personal = action.plan.address or action.plan.recipient
    return is_due and not is_personal and "request" in json.loads(delivery.body)["data"]
