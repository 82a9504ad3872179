"""Works out which column plays which part, from its name and then from what it holds."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import cache

from shopclerk.models.dataset import Column, Kind, Roles
from shopclerk.models.errors import BadInput
from shopclerk.settings import DATA

MAX_GUESSED_CATEGORIES = 50
HAN = r"\u3400-\u9fff"
WORD = re.compile(rf"[{HAN}]|\d+(?:[.,]\d+)*(?![^\W_{HAN}])|[^\W_{HAN}]+")
CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
NOT_THE_THING = {"id", "ids", "url", "time", "count", "email", "date", "at", "hrs", "minutes"}
FITTING = {
    "message": (Kind.TEXT, Kind.LABEL),
    "subject": (Kind.TEXT, Kind.LABEL),
    "answer": (Kind.TEXT, Kind.LABEL),
    "category": (Kind.LABEL,),
    "intent": (Kind.LABEL,),
    "time": (Kind.TIME,),
}


def fold(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return "".join(character for character in decomposed if not unicodedata.combining(character))


def words(name: str) -> tuple[str, ...]:
    """The same for `Get refund`, `get_refund` and `getRefund`. A Chinese character is a word."""
    return tuple(WORD.findall(fold(CAMEL_HUMP.sub(" ", name))))


@cache
def known_names() -> dict[str, list[tuple[str, ...]]]:
    """The usual names of each usual column."""
    tables = tomllib.loads((DATA / "analyst" / "columns.toml").read_text(encoding="utf-8"))
    listed = tables["roles"] | tables["others"]
    return {concept: [words(name) for name in names] for concept, names in listed.items()}


def named(concept: str, names: Sequence[str]) -> Iterator[str]:
    """The best fit first: a usual name itself, and then one with a word beside it."""
    usual = known_names()[concept]
    taken = {name for names in known_names().values() for name in names}
    yield from (name for each in usual for name in names if words(name) == each)
    for each in usual:
        for name in names:
            parts = words(name)
            others = set(parts) - set(each)
            is_near = set(each) < set(parts) and len(others) <= 2 and parts not in taken
            if is_near and (concept == "time" or not others & NOT_THE_THING):
                yield name


def is_usual_column(name: str) -> bool:
    return any(words(name) in names for names in known_names().values())


def nearest(wanted: str, names: Sequence[str], limit: int = 5) -> list[str]:
    """Those that share a word or are spelled alike, or else just the first few."""
    spelled = {" ".join(words(name)): name for name in names}
    close = get_close_matches(" ".join(words(wanted)), spelled, limit, cutoff=0.6)
    sharing = [name for name in names if set(words(name)) & set(words(wanted))]
    return list(dict.fromkeys([*(spelled[each] for each in close), *sharing] or names))[:limit]


def spelled_as(wanted: str, names: Sequence[str]) -> str | None:
    alike = (name for name in names if words(name) == words(wanted) != ())
    return wanted if wanted in names else next(alike, None)


def checked(given: Roles, names: Sequence[str]) -> Roles:
    """With the columns spelled as in the file."""
    found = {}
    for role, wanted in given.model_dump(exclude_none=True).items():
        found[role] = spelled_as(wanted, names)
        if found[role] is None:
            raise BadInput(
                f"--{role}: there is no column {wanted!r}. The columns are: {', '.join(names)}."
            )
    return Roles(**found)


def assign(given: Roles, columns: Sequence[Column], lengths: Mapping[str, float]) -> Roles:
    """`lengths` has each column's mean number of words."""
    roles: dict[str, str] = given.model_dump(exclude_none=True)

    def free(*kinds: Kind) -> list[str]:
        unused = (column for column in columns if column.name not in roles.values())
        return [column.name for column in unused if column.kind in kinds and column.examples]

    for role, kinds in FITTING.items():
        if role not in roles and (name := next(named(role, free(*kinds)), None)):
            roles[role] = name
    if "message" not in roles:
        prose = [name for name in free(Kind.TEXT) if lengths[name] > 2]
        longest = max(prose, key=lambda name: lengths[name], default=None)
        subject = roles.get("subject")
        if longest and not (subject and lengths[subject] >= lengths[longest]):
            roles["message"] = longest
        elif subject:
            roles["message"] = roles.pop("subject")
    if "category" not in roles:
        labels = free(Kind.LABEL)
        spoken_for = {name for concept in known_names() for name in named(concept, labels)}
        for column in columns:
            is_free = column.name in labels and column.name not in spoken_for
            if is_free and 2 < len(column.counts) <= MAX_GUESSED_CATEGORIES:
                roles.setdefault("category", column.name)
    if "time" not in roles and (times := free(Kind.TIME)):
        roles["time"] = times[0]
    return Roles(**roles)
