"""Builds the object graph from the settings. Nothing slow happens until `Clerk.warm`."""

import asyncio
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from pathlib import Path

from filelock import FileLock

from shopclerk.agent.agent import Agent
from shopclerk.agent.alarms import Alarms
from shopclerk.agent.analyst.analyst import Analyst
from shopclerk.agent.analyst.routing import AnalystRouter
from shopclerk.agent.assisting import Assistant
from shopclerk.agent.builtin.responder import Responder
from shopclerk.agent.memory import DISTIL, SUMMARISE, distil, summarise
from shopclerk.agent.naming import Namer
from shopclerk.agent.routing import Router
from shopclerk.agent.understanding import Understanding
from shopclerk.analytics.audit import AuditLog
from shopclerk.analytics.sandbox import Sandbox
from shopclerk.analytics.shelf import Shelf
from shopclerk.llm.endpoint import Endpoint
from shopclerk.llm.provider import Provider
from shopclerk.models.errors import BadSetting
from shopclerk.models.value import Clock, utc_now
from shopclerk.rag.embedding import Embedders
from shopclerk.rag.language import LanguageDetector
from shopclerk.rag.providers import choose_embedders
from shopclerk.services.access import Access
from shopclerk.services.actions.decisions import Decisions
from shopclerk.services.actions.docket import Dockets
from shopclerk.services.actions.proposals import Proposals
from shopclerk.services.alerts import Alerts
from shopclerk.services.analysis import Analysis
from shopclerk.services.bundle import Services
from shopclerk.services.conversations import Conversations
from shopclerk.services.couriers import Mailer, WebhookSender
from shopclerk.services.customers import Customers
from shopclerk.services.datasets import Datasets
from shopclerk.services.demo import ask_for_returns, claim
from shopclerk.services.gaps import Gaps
from shopclerk.services.guests import Guests
from shopclerk.services.hand_offs.attending import MAIL_UNSEEN, Attendance
from shopclerk.services.hand_offs.calling import HandOffs
from shopclerk.services.hand_offs.idling import BRIEF
from shopclerk.services.hand_offs.inbox import Inbox
from shopclerk.services.imports import Imports
from shopclerk.services.jobs import JobRunner
from shopclerk.services.knowledge import Knowledge
from shopclerk.services.library import Library
from shopclerk.services.live import Live
from shopclerk.services.meter import Meter
from shopclerk.services.order_search import OrderSearch
from shopclerk.services.orders import Orders
from shopclerk.services.outbox import DELIVER, Outbox
from shopclerk.services.overdue import tell_overdue
from shopclerk.services.overview import Overviews
from shopclerk.services.platforms import Platforms
from shopclerk.services.privacy import Privacy
from shopclerk.services.products import Products
from shopclerk.services.profiles import Profiles
from shopclerk.services.staff import StaffAccounts
from shopclerk.services.tickets import Tickets
from shopclerk.services.watch import Watch
from shopclerk.services.worklist import Worklist
from shopclerk.settings import DATA, Settings, ShopConfig, revealed
from shopclerk.store.database import Database
from shopclerk.tools import MCP_TOOLS

DATABASE_FILE = "shopclerk.db"
START_LOCK = ".start.lock"


@dataclass(frozen=True)
class LocalModels:
    """What is slow to load and is the same for every shop."""

    embedders: Embedders
    detector: LanguageDetector
    router: Router
    alarms: Alarms

    @classmethod
    def find(cls, cache: Path, home: Path) -> "LocalModels":
        embedders, detector = Embedders.local(cache), LanguageDetector.load()
        router = Router(embedders, detector, cache, home / "intents.toml")
        return cls(embedders, detector, router, Alarms(embedders, detector, cache))


@dataclass(frozen=True)
class Clerk:
    settings: Settings
    demo: bool
    home: Path
    database: Database
    services: Services
    agent: Agent
    analyst: Analyst
    assistant: Assistant
    provider: Provider | None
    jobs: JobRunner

    def warm(self) -> None:
        """Loads the models and the index, so that no customer waits for them."""
        self.services.knowledge.warm()
        self.agent.warm()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Runs background jobs meanwhile, and closes the connections afterwards."""
        try:
            async with self.services.meter.running(), self.jobs.running():
                yield
        finally:
            await self.close()

    async def close(self) -> None:
        if self.provider:
            await self.provider.close()
        self.services.analysis.close()
        self.database.close()


def home_of(settings: Settings, demo: bool) -> Path:
    home = settings.home / "demo" if demo else settings.home
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(home / START_LOCK):
            if demo and not (home / "shop.toml").exists():
                shutil.copyfile(DATA / "demo" / "shop.toml", home / "shop.toml")
    except OSError as error:
        raise BadSetting(f"SHOPCLERK_HOME: {home} cannot be used: {error.strerror}.") from None
    return home


def open_database(settings: Settings, demo: bool, clock: Clock = utc_now) -> Database:
    home = home_of(settings, demo)
    database = Database(revealed(settings.database_url) or home / DATABASE_FILE)
    # Two copies may start at once, and SQLite does not wait for its turn to switch to WAL.
    with FileLock(home / START_LOCK):
        database.migrate()
        claim(database, demo=demo, now=clock())
    return database


def assemble(
    settings: Settings,
    *,
    demo: bool = False,
    clock: Clock = utc_now,
    models: LocalModels | None = None,
) -> Clerk:
    home = home_of(settings, demo)
    config = ShopConfig.load(home / "shop.toml")
    models = models or LocalModels.find(settings.cache, home)
    embedders = choose_embedders(
        models.embedders,
        settings.embedding_model,
        settings.embedding_base_url,
        revealed(settings.embedding_api_key),
    )
    database = open_database(settings, demo, clock)

    outbox = _outbox(database, settings, config, clock, demo)
    access = Access(database, revealed(settings.identity_secret), clock)
    alerts = Alerts(database, outbox, config, settings.public_url, clock)
    tickets = Tickets(database, outbox, config.shop, clock)
    profiles = Profiles(database, clock)
    dockets = Dockets(database, config, outbox, alerts, clock)
    meter = Meter(database, config.shop.timezone, clock, {tool.name for tool in MCP_TOOLS})
    shelf = Shelf(home / "datasets")
    live = Live(database, shelf, config.shop.timezone, clock)
    sandbox, audit = Sandbox(settings.query_timeout), AuditLog(home / "logs" / "audit.jsonl")
    analysis = Analysis(
        live, sandbox, audit, embedders.multilingual, settings.search_threshold, clock
    )
    knowledge = Knowledge(
        database,
        embedders,
        models.detector,
        home / "faiss_index",
        clock,
        DATA / "policies" if demo else None,
    )
    services = Services(
        config=config,
        clock=clock,
        access=access,
        alerts=alerts,
        analysis=analysis,
        attendance=Attendance(database, tickets, outbox, config, clock),
        conversations=Conversations(database, clock, live.forget),
        customers=Customers(database),
        datasets=Datasets(shelf, live, settings.cache, clock),
        decisions=Decisions(dockets),
        gaps=Gaps(database, knowledge, config.shop.languages[0]),
        guests=Guests(database, access, outbox, config.shop, clock),
        hand_offs=HandOffs(database, tickets, outbox, config, clock),
        imports=Imports(database, alerts, config, clock),
        inbox=Inbox(database, alerts, config, clock),
        knowledge=knowledge,
        library=Library(knowledge),
        meter=meter,
        order_search=OrderSearch(database),
        orders=Orders(database, config, clock),
        outbox=outbox,
        overviews=Overviews(database, meter, config.shop.timezone, clock),
        platforms=Platforms(database, alerts, settings, config, clock),
        products=Products(database),
        privacy=Privacy(database, profiles, config, clock, analysis.after_erasure),
        profiles=profiles,
        proposals=Proposals(dockets, tickets),
        staff=StaffAccounts(database, access, clock, demo=demo),
        tickets=tickets,
        watch=Watch(database),
        worklist=Worklist(dockets),
    )

    if demo:
        ask_for_returns(database, services.proposals)

    endpoint = Endpoint.choose(settings)
    provider = Provider(endpoint, settings.turn_timeout, clock, meter) if endpoint else None
    namer = Namer(models.embedders.multilingual)
    understanding = Understanding(models.router, models.alarms, namer, services)
    agent = Agent(services, understanding, Responder(understanding, namer), provider, settings)

    assistant = Assistant(services, understanding, provider, settings.turn_timeout)
    sorter = AnalystRouter(models.embedders.multilingual, models.detector, settings.cache)
    analyst = Analyst(services, sorter, provider, settings.turn_timeout)

    jobs = _jobs(JobRunner(database, clock, meter), services, provider, settings)
    _hand_off_jobs(jobs, database, services, assistant)
    return Clerk(
        settings, demo, home, database, services, agent, analyst, assistant, provider, jobs
    )


def _jobs(
    jobs: JobRunner, services: Services, provider: Provider | None, settings: Settings
) -> JobRunner:
    # A process that cannot send, such as one that an MCP client started, leaves that to others.
    if (outbox := services.outbox).sends_anything:
        jobs.register(DELIVER, lambda job: asyncio.to_thread(outbox.deliver, job), at_once=2)
    jobs.register(DISTIL, partial(distil, services.profiles, provider), at_once=2)
    if provider:
        jobs.register(SUMMARISE, partial(summarise, services.conversations, provider))
    if days := settings.retention_days:
        remove_idle = partial(services.conversations.remove_idle, days)
        jobs.repeat(
            "retention", lambda _job: asyncio.to_thread(remove_idle), every=timedelta(hours=1)
        )
    return jobs


def _hand_off_jobs(
    jobs: JobRunner, database: Database, services: Services, assistant: Assistant
) -> None:
    def sweep() -> None:
        services.hand_offs.end_idle()
        services.conversations.forget_attempts()
        if services.outbox.sends_anything:
            tell_overdue(database, services.alerts, services.config, services.clock)

    jobs.register(BRIEF, assistant.brief, at_once=2)
    jobs.register(MAIL_UNSEEN, lambda job: asyncio.to_thread(services.attendance.mail_unseen, job))
    jobs.repeat("sweep", lambda _job: asyncio.to_thread(sweep), every=timedelta(minutes=1))


def _outbox(
    database: Database, settings: Settings, config: ShopConfig, clock: Clock, demo: bool
) -> Outbox:
    """The demo sends nothing, whatever the settings say."""
    mailer, sender = None, None
    if settings.smtp_host and not demo:
        mailer = Mailer(settings, config.shop)
    if settings.webhook_url and settings.webhook_secret and not demo:
        sender = WebhookSender(settings.webhook_url, settings.webhook_secret)
    return Outbox(database, mailer, sender, clock)
