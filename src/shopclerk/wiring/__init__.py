"""Builds the object graph from the settings. Nothing slow happens until `Application.warm`."""

import shutil
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from shopclerk.agent.agent import Agent
from shopclerk.agent.analyst.analyst import Analyst
from shopclerk.agent.analyst.routing import AnalystRouter
from shopclerk.agent.builtin.responder import Responder
from shopclerk.agent.staff_assistant import StaffAssistant
from shopclerk.agent.understanding.alarms import Alarms
from shopclerk.agent.understanding.product_matching import ProductMatcher
from shopclerk.agent.understanding.routing import Router
from shopclerk.agent.understanding.understanding import Understanding
from shopclerk.data import DATA
from shopclerk.db.database import Database
from shopclerk.llm.endpoint import Endpoint
from shopclerk.llm.provider import Provider
from shopclerk.models.errors import BadSetting
from shopclerk.models.value import Clock, utc_now
from shopclerk.rag.embedding import Embedders
from shopclerk.rag.language import LanguageDetector
from shopclerk.rag.providers import choose_embedders
from shopclerk.services.background.runner import JobRunner
from shopclerk.services.container import Services
from shopclerk.services.demo.seeding import ask_for_returns, mark_database
from shopclerk.settings import LiveConfig, Settings, ShopConfig, revealed
from shopclerk.tools import MCP_TOOLS
from shopclerk.wiring.jobs import build_jobs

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
class Application:
    settings: Settings
    demo: bool
    home: Path
    database: Database
    services: Services
    agent: Agent
    analyst: Analyst
    assistant: StaffAssistant
    provider: Provider | None
    jobs: JobRunner

    def warm(self) -> None:
        """Loads the models and the index, so that no customer waits for them."""
        # Loading models leaves the interpreter free, so LangChain is imported meanwhile.
        with ThreadPoolExecutor() as meanwhile:
            model_responder = meanwhile.submit(lambda: self.agent.model_responder)
            self.services.knowledge.warm()
            self.agent.warm()
            model_responder.result()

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
        self.services.dataset_search.close()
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
        mark_database(database, demo=demo, now=clock())
    return database


def build_application(
    settings: Settings,
    *,
    demo: bool = False,
    clock: Clock = utc_now,
    models: LocalModels | None = None,
) -> Application:
    home = home_of(settings, demo)
    config = LiveConfig(ShopConfig.load(home / "shop.toml"))
    models = models or LocalModels.find(settings.cache, home)
    embedders = choose_embedders(
        models.embedders,
        settings.embedding_model,
        settings.embedding_base_url,
        revealed(settings.embedding_api_key),
    )
    database = open_database(settings, demo, clock)
    names = {tool.name for tool in MCP_TOOLS}
    services = Services(
        database,
        settings,
        home,
        config,
        embedders,
        models.detector,
        clock,
        tool_names=names,
        demo=demo,
    )
    if demo:
        ask_for_returns(database, services.proposals)

    endpoint = Endpoint.choose(settings)
    provider = (
        Provider(endpoint, settings.turn_timeout, clock, services.meter) if endpoint else None
    )
    product_matcher = ProductMatcher(models.embedders.multilingual)
    understanding = Understanding(models.router, models.alarms, product_matcher, services)
    agent = Agent(services, understanding, Responder(understanding), provider, settings)
    assistant = StaffAssistant(services, understanding, provider, settings.turn_timeout)
    sorter = AnalystRouter(models.embedders.multilingual, models.detector, settings.cache)
    analyst = Analyst(services, sorter, provider, settings.turn_timeout)

    jobs = build_jobs(database, services, assistant, provider, settings)
    return Application(
        settings, demo, home, database, services, agent, analyst, assistant, provider, jobs
    )
