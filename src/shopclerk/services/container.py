"""All the services, as the tools and the ways in receive them."""

from dataclasses import dataclass

from shopclerk.models.value import Clock
from shopclerk.services.actions.order_reports import OrderReports
from shopclerk.services.actions.proposals import Proposals
from shopclerk.services.actions.queues import ActionQueues
from shopclerk.services.actions.review import ActionReview
from shopclerk.services.auth.access import Access
from shopclerk.services.auth.guests import Guests
from shopclerk.services.auth.staff import StaffAccounts
from shopclerk.services.background.metrics import Meter
from shopclerk.services.connectors.webhooks import PlatformWebhooks
from shopclerk.services.conversations.conversations import Conversations
from shopclerk.services.conversations.polling import MessagePoller
from shopclerk.services.conversations.turns import Turns
from shopclerk.services.datasets.datasets import Datasets
from shopclerk.services.datasets.search import DatasetSearch
from shopclerk.services.hand_offs.inbox import Inbox
from shopclerk.services.hand_offs.requests import HandOffs
from shopclerk.services.hand_offs.staff_replies import StaffReplies
from shopclerk.services.imports.imports import Imports
from shopclerk.services.knowledge.editing import DocumentEditor
from shopclerk.services.knowledge.search import Knowledge
from shopclerk.services.knowledge.unanswered_questions import UnansweredQuestions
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
from shopclerk.settings import LiveConfig, ShopConfig


@dataclass(frozen=True)
class Services:
    live_config: LiveConfig
    clock: Clock
    access: Access
    alerts: Alerts
    dataset_search: DatasetSearch
    staff_replies: StaffReplies
    conversations: Conversations
    customers: Customers
    datasets: Datasets
    action_review: ActionReview
    unanswered: UnansweredQuestions
    guests: Guests
    hand_offs: HandOffs
    imports: Imports
    inbox: Inbox
    knowledge: Knowledge
    document_editor: DocumentEditor
    meter: Meter
    order_reports: OrderReports
    order_search: OrderSearch
    orders: Orders
    outbox: Outbox
    overviews: Overviews
    privacy: Privacy
    platform_webhooks: PlatformWebhooks
    products: Products
    profiles: Profiles
    proposals: Proposals
    staff: StaffAccounts
    tickets: Tickets
    turns: Turns
    message_poller: MessagePoller
    action_queues: ActionQueues

    @property
    def config(self) -> ShopConfig:
        return self.live_config.current()
