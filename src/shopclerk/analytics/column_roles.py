"""Works out which column plays which part, from its heading."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import cache

from shopclerk.data import read_toml
from shopclerk.models.datasets import Column, ColumnKind, ColumnRoles
from shopclerk.models.errors import BadInput
from shopclerk.text.characters import HAN, unaccented

SHORTEST_PROSE_WORDS = 2
WORD = re.compile(rf"[{HAN}]|\d+(?:[.,]\d+)*(?![^\W_{HAN}])|[^\W_{HAN}]+")
CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
FITTING = {
    "message": (ColumnKind.TEXT, ColumnKind.LABEL),
    "subject": (ColumnKind.TEXT, ColumnKind.LABEL),
    "answer": (ColumnKind.TEXT, ColumnKind.LABEL),
    "category": (ColumnKind.LABEL,),
    "intent": (ColumnKind.LABEL,),
    "time": (ColumnKind.TIME,),
}


def words(name: str) -> tuple[str, ...]:
    """The same for `Get refund`, `get_refund` and `getRefund`. A Chinese character is a word."""
    return tuple(WORD.findall(unaccented(CAMEL_HUMP.sub(" ", name))))


@cache
def _names(table: str) -> dict[str, list[tuple[str, ...]]]:
    listed = read_toml("analyst/columns")[table]
    return {key: [words(name) for name in names] for key, names in listed.items()}


@cache
def known_names() -> dict[str, list[tuple[str, ...]]]:
    """The usual names of each usual column."""
    return _names("roles") | _names("others")


def named(concept: str, names: Sequence[str]) -> Iterator[str]:
    """The best fit first: a usual name itself, and then one with words that leave its meaning."""
    usual, qualifiers = known_names()[concept], _names("qualifiers")
    beside = (*qualifiers["any"], *qualifiers.get(concept, ()), *(n for n in usual if len(n) == 1))
    harmless = {word for name in beside for word in name}
    yield from (name for each in usual for name in names if words(name) == each)
    for each in usual:
        for name in names:
            parts = set(words(name))
            if set(each) < parts <= {*each, *harmless} and not is_usual_column(name):
                yield name


def numbers_rows(heading: str, noun: str) -> bool:
    """Whether the heading is such as "Id" or "Ticket ID", and the noun such as "ticket"."""
    ids = _names("ids")
    rest = tuple(word for word in words(heading) if word != noun)
    return (noun,) in ids["nouns"] and rest in (*ids["headings"], ())


def says_when(heading: str) -> bool:
    """Whether it is a heading of dates for certain. "Resolution time" may be one of durations."""
    return heading in named("time", [heading]) or bool(
        event_recorded(heading) and {"at", "on", "am", "date"} & set(words(heading))
    )


def event_said(phrase: str) -> str | None:
    """What happened to a ticket, if the phrase is a word such as "resolved"."""
    return next((event for event, said in _names("events").items() if words(phrase) in said), None)


def event_recorded(heading: str) -> str | None:
    """What a column of dates records, such as that a ticket ended for "Solved at"."""
    spaced = f" {' '.join(words(heading))} "
    for event, said in _names("events").items():
        if any(f" {' '.join(each)} " in spaced for each in said + _names("event_headings")[event]):
            return event
    return None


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


def checked(given: ColumnRoles, names: Sequence[str]) -> ColumnRoles:
    """With the columns spelled as in the file."""
    found = {}
    for role, wanted in given.model_dump(exclude_none=True).items():
        found[role] = spelled_as(wanted, names)
        if found[role] is None:
            raise BadInput(
                f"--{role}: there is no column {wanted!r}. The columns are: {', '.join(names)}."
            )
    return ColumnRoles(**found)


def assign(
    given: ColumnRoles, columns: Sequence[Column], lengths: Mapping[str, float]
) -> tuple[ColumnRoles, list[str]]:
    """The roles, and a note on each that no heading names. `lengths` are in words, on average."""
    roles: dict[str, str] = given.model_dump(exclude_none=True)

    def free(*kinds: ColumnKind) -> list[str]:
        unused = (column for column in columns if column.name not in roles.values())
        return [column.name for column in unused if column.kind in kinds and column.examples]

    for role, kinds in FITTING.items():
        if role not in roles and (name := next(named(role, free(*kinds)), None)):
            roles[role] = name
    notes = []
    prose = [name for name in free(ColumnKind.TEXT) if lengths[name] > SHORTEST_PROSE_WORDS]
    for role, kind, names in (
        ("message", "sentences", prose),
        ("time", "dates", free(ColumnKind.TIME)),
    ):
        # A heading in words that are not known may mean anything, and there is no other to take.
        if role not in roles and len(names) == 1 and _is_foreign(names[0]):
            roles[role] = names[0]
            notes.append(
                f"{names[0]} is taken for the {role}, as the only column of {kind}. "
                f"Name another with --{role}."
            )
    if "message" not in roles and "subject" in roles:
        roles["message"] = roles.pop("subject")
    return ColumnRoles(**roles), notes


def _is_foreign(heading: str) -> bool:
    known = {word for names in known_names().values() for name in names for word in name}
    return not (known & set(words(heading)) or event_recorded(heading))
