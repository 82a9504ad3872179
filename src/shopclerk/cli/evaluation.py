"""Runs test conversations, each against a throwaway copy of the shop's data."""

import asyncio
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml
from pydantic import TypeAdapter, ValidationError

from shopclerk.db.copying import copy_without_pending_work
from shopclerk.db.database import Database
from shopclerk.models.caller import Caller
from shopclerk.models.conversations import Answer, IncomingMessage
from shopclerk.models.errors import BadInput, NotFound, describe_problems
from shopclerk.models.scenario import Scenario
from shopclerk.settings import Settings
from shopclerk.wiring import DATABASE_FILE, Application, LocalModels, build_application, home_of

TESTER = Caller.staff("eval")


def read_scenarios(file: Path) -> list[Scenario]:
    try:
        # Every scalar stays text, so that `say: yes` is no boolean and order 00123 no number.
        content = yaml.load(file.read_bytes(), Loader=yaml.BaseLoader)
        scenarios = TypeAdapter(list[Scenario]).validate_python(content or [])
    except OSError as error:
        raise BadInput(f"{file}: {error.strerror}.") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise BadInput(f"{file} is not YAML in UTF-8: {' '.join(str(error).split())}") from None
    except ValidationError as error:
        raise BadInput(f"{file}: {describe_problems(error.errors(), _place)[0]}") from None
    if not scenarios:
        raise BadInput(f"{file} holds no conversation.")
    return scenarios


def _place(path: str) -> str:
    number, _, rest = path.partition(".")
    return f"conversation {int(number) + 1}, {rest}".rstrip(", ")


@dataclass(frozen=True)
class ScenarioResult:
    answers: list[Answer]
    misses: list[str]


@dataclass(frozen=True)
class ThrowawayShop:
    """Keeps the configured model, and has no database, mail server or webhook of the shop's."""

    settings: Settings
    demo: bool
    models: LocalModels
    folder: Path

    def run(self, scenario: Scenario) -> ScenarioResult:
        home = self.folder / "run"
        shutil.copytree(self.folder / "pristine", home)
        try:
            return asyncio.run(_converse(self.open(home), scenario))
        finally:
            shutil.rmtree(home)

    def open(self, home: Path) -> Application:
        cut_off = {"home": home, "database_url": None, "smtp_host": None, "webhook_url": None}
        return build_application(
            self.settings.model_copy(update=cut_off), demo=self.demo, models=self.models
        )


@contextmanager
def throwaway_shop(settings: Settings, *, demo: bool) -> Iterator[ThrowawayShop]:
    """The demo is seeded afresh, since its orders age and visitors change them."""
    home = home_of(settings, demo)
    with TemporaryDirectory(prefix="shopclerk-eval-") as folder:
        box = ThrowawayShop(settings, demo, LocalModels.find(settings.cache, home), Path(folder))
        pristine = box.folder / "pristine"
        pristine.mkdir()
        if not demo:
            if (home / "shop.toml").exists():
                shutil.copy(home / "shop.toml", pristine)
            source = build_application(settings, models=box.models).database
            with closing(source), closing(Database(pristine / DATABASE_FILE)) as target:
                copy_without_pending_work(source, target)
        application = box.open(pristine)
        application.warm()
        asyncio.run(application.close())
        yield box


async def _converse(application: Application, scenario: Scenario) -> ScenarioResult:
    services, result = application.services, ScenarioResult([], [])
    caller = Caller.customer(scenario.user) if scenario.user else Caller.guest("eval")
    try:
        conversation = services.conversations.start(caller)
        for turn in scenario.messages:
            answer = await application.agent.respond(
                caller, conversation.id, IncomingMessage(message=turn.say)
            )
            await application.jobs.run_due()
            result.answers.append(answer)
            if misses := "; ".join(turn.misses(answer)):
                result.misses.append(f"After {turn.say!r}: {misses}. It said {answer.reply!r}")
        for order_id, state in scenario.orders.items():
            try:
                result.misses.extend(state.misses(services.orders.get(TESTER, order_id)))
            except NotFound as error:
                result.misses.append(str(error))
    finally:
        await application.close()
    return result
