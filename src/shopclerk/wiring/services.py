"""Builds the services, each from what it needs."""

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
from shopclerk.services.container import Services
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
from shopclerk.settings import LiveConfig, Settings, revealed
from shopclerk.tools import MCP_TOOLS


def build_services(
    database: Database,
    settings: Settings,
    home: Path,
    config: LiveConfig,
    embedders: Embedders,
    detector: LanguageDetector,
    clock: Clock,
    *,
    demo: bool,
) -> Services:
    outbox = _outbox(database, settings, config, clock, demo)
    access = Access(database, revealed(settings.identity_secret), clock)
    alerts = Alerts(database, outbox, config, settings.public_url, clock)
    tickets = Tickets(database, outbox, stated_profile, config, clock)
    profiles = Profiles(database, clock)
    transactions = ActionTransactions(database, config, outbox, alerts, clock)
    meter = Meter(database, config, clock, {tool.name for tool in MCP_TOOLS})
    storage = DatasetStorage(home / "datasets")
    live = LiveDataset(database, storage, config, clock)
    sandbox, audit = SqlSandbox(settings.query_timeout), AuditLog(home / "logs" / "audit.jsonl")
    analysis = DatasetSearch(
        live, sandbox, audit, embedders.multilingual, settings.search_threshold, clock
    )
    knowledge = Knowledge(
        database,
        embedders,
        detector,
        home / "faiss_index",
        clock,
        DATA / "policies" if demo else None,
    )
    return Services(
        live_config=config,
        clock=clock,
        access=access,
        alerts=alerts,
        dataset_search=analysis,
        staff_replies=StaffReplies(database, tickets, outbox, config, clock),
        conversations=Conversations(database, clock, live.forget),
        customers=Customers(database),
        datasets=Datasets(storage, live, settings.cache, clock),
        action_review=ActionReview(transactions),
        unanswered=UnansweredQuestions(database, knowledge, config),
        guests=Guests(database, access, outbox, config, clock),
        hand_offs=HandOffs(database, tickets, outbox, config, clock),
        imports=Imports(database, transactions, config, clock),
        inbox=Inbox(database, alerts, config, clock),
        knowledge=knowledge,
        document_editor=DocumentEditor(knowledge),
        meter=meter,
        order_reports=OrderReports(database, config, clock),
        order_search=OrderSearch(database),
        orders=Orders(database, config, clock),
        outbox=outbox,
        overviews=Overviews(database, meter, config, clock),
        platform_webhooks=PlatformWebhooks(database, transactions, settings, config, clock),
        products=Products(database),
        privacy=Privacy(
            database, profiles, config, clock, knowledge.forget_wordings, analysis.after_erasure
        ),
        profiles=profiles,
        proposals=Proposals(transactions, tickets),
        staff=StaffAccounts(database, access, clock, demo=demo),
        tickets=tickets,
        turns=Turns(database, clock),
        message_poller=MessagePoller(database),
        action_queues=ActionQueues(transactions),
    )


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
