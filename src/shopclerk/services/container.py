"""All the services, as the tools and the ways in receive them."""

from dataclasses import dataclass

from shopclerk.models.value import Clock
from shopclerk.services.actions.proposals import Proposals
from shopclerk.services.actions.queues import Worklist
from shopclerk.services.actions.review import Decisions
from shopclerk.services.auth.access import Access
from shopclerk.services.auth.guests import Guests
from shopclerk.services.auth.staff import StaffAccounts
from shopclerk.services.background.metrics import Meter
from shopclerk.services.connectors.webhooks import Platforms
from shopclerk.services.conversations.conversations import Conversations
from shopclerk.services.conversations.polling import Watch
from shopclerk.services.conversations.turns import Turns
from shopclerk.services.datasets.datasets import Datasets
from shopclerk.services.datasets.search import Analysis
from shopclerk.services.hand_offs.inbox import Inbox
from shopclerk.services.hand_offs.requests import HandOffs
from shopclerk.services.hand_offs.staff_replies import Attendance
from shopclerk.services.imports.imports import Imports
from shopclerk.services.knowledge.editing import Library
from shopclerk.services.knowledge.search import Knowledge
from shopclerk.services.knowledge.unanswered_questions import Gaps
from shopclerk.services.notifications.alerts import Alerts
from shopclerk.services.notifications.outbox import Outbox
from shopclerk.services.orders.customers import Customers
from shopclerk.services.orders.lookup import Orders
from shopclerk.services.orders.search import OrderSearch
from shopclerk.services.privacy.privacy import Privacy
from shopclerk.services.products.catalogue import Products
from shopclerk.services.profiles.profiles import Profiles
from shopclerk.services.reports.overview import Overviews
from shopclerk.services.tickets.tickets import Tickets
from shopclerk.settings import ShopConfig


@dataclass(frozen=True)
class Services:
    config: ShopConfig
    clock: Clock
    access: Access
    alerts: Alerts
    analysis: Analysis
    attendance: Attendance
    conversations: Conversations
    customers: Customers
    datasets: Datasets
    decisions: Decisions
    gaps: Gaps
    guests: Guests
    hand_offs: HandOffs
    imports: Imports
    inbox: Inbox
    knowledge: Knowledge
    library: Library
    meter: Meter
    order_search: OrderSearch
    orders: Orders
    outbox: Outbox
    overviews: Overviews
    privacy: Privacy
    platforms: Platforms
    products: Products
    profiles: Profiles
    proposals: Proposals
    staff: StaffAccounts
    tickets: Tickets
    turns: Turns
    watch: Watch
    worklist: Worklist
