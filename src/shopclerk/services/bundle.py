"""All the services, as the tools and the ways in receive them."""

from dataclasses import dataclass

from shopclerk.models.value import Clock
from shopclerk.services.access import Access
from shopclerk.services.actions.decisions import Decisions
from shopclerk.services.actions.proposals import Proposals
from shopclerk.services.alerts import Alerts
from shopclerk.services.analysis import Analysis
from shopclerk.services.conversations import Conversations
from shopclerk.services.customers import Customers
from shopclerk.services.datasets import Datasets
from shopclerk.services.gaps import Gaps
from shopclerk.services.guests import Guests
from shopclerk.services.hand_offs.attending import Attendance
from shopclerk.services.hand_offs.calling import HandOffs
from shopclerk.services.hand_offs.inbox import Inbox
from shopclerk.services.imports import Imports
from shopclerk.services.knowledge import Knowledge
from shopclerk.services.library import Library
from shopclerk.services.meter import Meter
from shopclerk.services.order_search import OrderSearch
from shopclerk.services.orders import Orders
from shopclerk.services.outbox import Outbox
from shopclerk.services.overview import Overviews
from shopclerk.services.platforms import Platforms
from shopclerk.services.privacy import Privacy
from shopclerk.services.products import Products
from shopclerk.services.profiles import Profiles
from shopclerk.services.staff import StaffAccounts
from shopclerk.services.tickets import Tickets
from shopclerk.services.turns import Turns
from shopclerk.services.watch import Watch
from shopclerk.services.worklist import Worklist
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
