"""`shopclerk init`"""

import json
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer
from pydantic import ValidationError

from shopclerk.cli.home import load_settings, open_application
from shopclerk.cli.setup_checks import check_settings, script_tag, show
from shopclerk.data import DATA
from shopclerk.models.errors import BadInput, describe_problems
from shopclerk.settings import Shop, ShopConfig

Answers = dict[str, Any]
DAYS_AND_HOURS = re.compile(r"([^\d;]+?)\s+(closed|\d[^;]*?)(?=\s*;|\s*,\s*[^\d\s]|$)")


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _week(text: str) -> dict[str, str]:
    week = {days.strip(" ,:").lower(): spans for days, spans in DAYS_AND_HOURS.findall(text)}
    if DAYS_AND_HOURS.sub("", text).strip(" ,;"):
        raise ValueError("must look like mon-fri 09:00-17:00; sat 10:00-14:00")
    return week


def _whole_number(text: str) -> int:
    if not text.isdecimal():
        raise ValueError("must be a whole number")
    return int(text)


class SetupQuestion(NamedTuple):
    key: str
    text: str
    parse: Callable[[str], Any] = str
    is_amount: bool = False


QUESTIONS = {
    "name": SetupQuestion("shop.name", "The shop's name"),
    "origins": SetupQuestion("widget.origins", "Its web addresses, with and without www", _words),
    "email": SetupQuestion("shop.email", "Its support e-mail address"),
    "colour": SetupQuestion("shop.colour", "Its colour, such as #1d5c4b"),
    "currency": SetupQuestion("shop.currency", "Its currency, such as USD", str.upper),
    "timezone": SetupQuestion("shop.timezone", "Its time zone, such as Europe/Berlin [UTC]"),
    "languages": SetupQuestion(
        "shop.languages",
        f"Its languages, the main one first [{' '.join(Shop().languages)}]",
        lambda text: _words(text.lower()),
    ),
    "hours": SetupQuestion(
        "staff.hours", "When staff are there, such as mon-fri 09:00-17:00", _week
    ),
    "return_window_days": SetupQuestion(
        "rules.return_window_days", "Days to return an item, or 0 for no limit [30]", _whole_number
    ),
    "return_fee": SetupQuestion("rules.return_fee", "Fee for a return [0]", is_amount=True),
    "approval_above": SetupQuestion(
        "rules.approval_above", "Staff approve refunds above [about 200 USD]", is_amount=True
    ),
    "return_instructions": SetupQuestion(
        "rules.return_instructions", "What to tell customers about sending items back"
    ),
}


def _option(name: str) -> Any:
    return typer.Option(help=f"{QUESTIONS[name].text.partition(' [')[0]}.", show_default=False)


def init(
    context: typer.Context,
    name: Annotated[str | None, _option("name")] = None,
    origins: Annotated[str | None, _option("origins")] = None,
    email: Annotated[str | None, _option("email")] = None,
    colour: Annotated[str | None, _option("colour")] = None,
    currency: Annotated[str | None, _option("currency")] = None,
    timezone: Annotated[str | None, _option("timezone")] = None,
    languages: Annotated[str | None, _option("languages")] = None,
    hours: Annotated[str | None, _option("hours")] = None,
    return_window_days: Annotated[str | None, _option("return_window_days")] = None,
    return_fee: Annotated[str | None, _option("return_fee")] = None,
    approval_above: Annotated[str | None, _option("approval_above")] = None,
    return_instructions: Annotated[str | None, _option("return_instructions")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace shop.toml unasked.")] = False,
) -> None:
    """Ask for the shop's name and rules, and write shop.toml. Given any answer, it asks no more."""
    file = load_settings(demo=False).home / "shop.toml"
    if file.exists() and not force and not _agrees(f"{file} exists. Replace it? [y/N]"):
        raise BadInput(f"{file} is left as it is. Edit it, or replace it with --force.")
    given = {name: text for name in QUESTIONS if (text := context.params[name]) is not None}
    _write(file, _from_flags(given) if given else _interview())

    with open_application(demo=False) as application:
        print("\nYour site signs its customers' tokens with this identity secret. Keep it private:")
        print(f"\n    {application.services.access.identity_secret}\n")
        where = "your site" if application.settings.public_url else "a listed site on this machine"
        print(f"This adds the chat to {where}:\n\n    {script_tag(application.settings)}\n")
        print("Still to do. `shopclerk doctor` checks it all, and `shopclerk serve` starts:\n")
        show(result for result in check_settings(application) if result.verdict != "ok")


def _from_flags(given: dict[str, str]) -> Answers:
    answers: Answers = {}
    for name, text in given.items():
        try:
            answers |= _understand(QUESTIONS[name], text.strip(), answers)
        except ValueError as error:
            raise BadInput(f"--{name.replace('_', '-')}: {error}") from None
    return answers


def _interview() -> Answers:
    print("Press Enter to skip a question. You can change everything later, in shop.toml.\n")
    answers: Answers = {}
    for question in QUESTIONS.values():
        while not question.is_amount or "shop.currency" in answers:
            try:
                answers |= _understand(question, _ask(f"{question.text}:"), answers)
                break
            except ValueError as error:
                # A pipe's next line is meant for the next question.
                if not sys.stdin.isatty():
                    raise BadInput(f"{question.key}: {error}") from None
                print(f"  {question.key}: {error}. Please try again.")
    return answers


def _ask(prompt: str) -> str:
    answer = ""
    with suppress(EOFError):
        answer = input(f"{prompt} ")
    if not sys.stdin.isatty():
        print(answer)
    return answer.strip()


def _agrees(prompt: str) -> bool:
    return _ask(prompt).lower() in ("y", "yes")


def _understand(question: SetupQuestion, text: str, earlier: Answers) -> Answers:
    """Holds the answer to the same checks that shop.toml meets at a start."""
    if not text:
        return {}
    value = question.parse(text)
    if question.is_amount:
        if "shop.currency" not in earlier:
            raise ValueError("needs --currency")
        value = {earlier["shop.currency"]: value}
    section, key = question.key.split(".")
    try:
        ShopConfig.model_validate({section: {key: value}})
    except ValidationError as error:
        raise ValueError(describe_problems(error.errors())[0].partition(": ")[2]) from None
    return {question.key: value}


def _write(file: Path, answers: Answers) -> None:
    lines: list[str] = []
    section = ""
    for line in (DATA / "setup" / "shop.toml").read_text(encoding="utf-8").splitlines():
        section = line.strip("[]") if line.startswith("[") else section
        key = line.removeprefix("#").partition(" = ")[0]
        if (value := answers.get(f"{section}.{key}")) is not None:
            lines[-1] = lines[-1].removesuffix(" Example:")
            line = f"{key} = {_toml(value)}"
        lines.append(line)
    try:
        if file.exists():
            print(f"\nThe earlier file is now {file.replace(file.with_suffix('.toml.bak'))}.")
        file.write_text("\n".join([*lines, ""]), encoding="utf-8")
    except OSError as error:
        raise BadInput(f"{file} was not written: {error.strerror}.") from None
    print(f"\nWrote {file}, which explains the other rules too.")


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{_toml(key)} = {_toml(each)}' for key, each in value.items())} }}"
    # TOML's strings, numbers and lists are JSON's, but for this one character.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
