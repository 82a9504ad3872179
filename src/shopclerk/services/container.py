"""All the services, as the tools and the ways in receive them."""

from collections.abc import Collection
from pathlib import Path

from shopclerk.analytics.audit import AuditLog
from shopclerk.analytics.sandbox import SqlSandbox
from shopclerk.analytics.storage import DatasetStorage
from shopclerk.data import DATA
from shopclerk.db.database import Database
from shopclerk.models.value import Clock
from shopclerk.rag.embedding import Embedders
from shopclerk.rag.language import LanguageDetector
from shopclerk.services.actions.order_reports import OrderReports
from shopclerk.services.actions.proposals import Proposals
from shopclerk.services.actions.queues import ActionQueues
from shopclerk.services.actions.review import ActionReview
from shopclerk.services.actions.transaction import ActionTransactions
from shopclerk.services.auth.access import Access
from shopclerk.services.auth.guests import Guests
from shopclerk.services.auth.staff import StaffAccounts
from shopclerk.services.background.metrics import Meter
from shopclerk.services.connectors.webhooks import PlatformWebhooks
from shopclerk.services.conversations.conversations import Conversations
from shopclerk.services.conversations.polling import MessagePoller
from shopclerk.services.conversations.turns import Turns
from shopclerk.services.datasets.datasets import Datasets
from shopclerk.services.datasets.live_dataset import LiveDataset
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
from shopclerk.services.notifications.senders import Mailer, WebhookSender
from shopclerk.services.orders.customers import Customers
from shopclerk.services.orders.lookup import Orders
from shopclerk.services.orders.search import OrderSearch
from shopclerk.services.privacy.privacy import Privacy
from shopclerk.services.products.catalogue import Products
from shopclerk.services.profiles.profiles import Profiles, stated_profile
from shopclerk.services.reports.overview import Overviews
from shopclerk.services.tickets.tickets import Tickets
from shopclerk.settings import LiveConfig, Settings, ShopConfig, revealed


class Services:
    """One of each service, built from what it needs. Features come in the order of their layers."""

    def __init__(
        self,
        database: Database,
        settings: Settings,
        home: Path,
        config: LiveConfig,
        embedders: Embedders,
        detector: LanguageDetector,
        clock: Clock,
        *,
        tool_names: Collection[str],
        demo: bool,
    ) -> None:
        self.live_config = config
        self.clock = clock
        self.meter = Meter(database, config, clock, tool_names)
        self.outbox = outbox = _outbox(database, settings, config, clock, demo)
        self.alerts = Alerts(database, outbox, config, settings.public_url, clock)

        self.customers = Customers(database)
        self.orders = Orders(database, config, clock)
        self.order_search = OrderSearch(database)
        self.products = Products(database)

        self.access = Access(database, revealed(settings.identity_secret), clock)
        self.guests = Guests(database, self.access, outbox, config, clock)
        self.staff = StaffAccounts(database, self.access, clock, demo=demo)

        index, policies = home / "faiss_index", DATA / "policies" if demo else None
        self.knowledge = Knowledge(database, embedders, detector, index, clock, policies)
        self.document_editor = DocumentEditor(self.knowledge)
        self.unanswered = UnansweredQuestions(database, self.knowledge, config)

        storage = DatasetStorage(home / "datasets")
        live = LiveDataset(database, storage, config, clock)
        self.tickets = Tickets(database, outbox, stated_profile, config, clock)
        self.conversations = Conversations(database, clock, live.forget)
        self.turns = Turns(database, clock)
        self.message_poller = MessagePoller(database)
        self.profiles = Profiles(database, clock)

        transactions = ActionTransactions(database, config, outbox, self.alerts, clock)
        self.proposals = Proposals(transactions, self.tickets)
        self.action_review = ActionReview(transactions)
        self.action_queues = ActionQueues(transactions)
        self.order_reports = OrderReports(database, config, clock)

        self.hand_offs = HandOffs(database, self.tickets, outbox, config, clock)
        self.staff_replies = StaffReplies(database, self.tickets, outbox, config, clock)
        self.inbox = Inbox(database, self.alerts, config, clock)

        self.imports = Imports(database, transactions, config, clock)
        self.platform_webhooks = PlatformWebhooks(database, transactions, settings, config, clock)
        self.overviews = Overviews(database, self.meter, config, clock)

        sandbox, audit = SqlSandbox(settings.query_timeout), AuditLog(home / "logs" / "audit.jsonl")
        self.datasets = Datasets(storage, live, settings.cache, clock)
        self.dataset_search = search = DatasetSearch(
            live, sandbox, audit, embedders.multilingual, settings.search_threshold, clock
        )
        self.privacy = Privacy(
            database,
            self.profiles,
            config,
            clock,
            self.knowledge.forget_wordings,
            search.after_erasure,
        )

    @property
    def config(self) -> ShopConfig:
        return self.live_config.current()


def _outbox(
    database: Database, settings: Settings, config: LiveConfig, clock: Clock, demo: bool
) -> Outbox:
    """The demo sends nothing, whatever the settings say."""
    mailer, sender = None, None
    if settings.smtp_host and not demo:
        mailer = Mailer(settings, config)
    if settings.webhook_url and settings.webhook_secret and not demo:
        sender = WebhookSender(settings.webhook_url, settings.webhook_secret)
    return Outbox(database, mailer, sender, clock)
