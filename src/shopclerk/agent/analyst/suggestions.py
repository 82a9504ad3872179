"""What to ask next: more about the last subject, then about the user's interests, then the rest."""

from collections.abc import Collection, Iterator, Sequence

from shopclerk.agent.analyst.parser.follow_ups import of_one_kind
from shopclerk.agent.analyst.parser.plan import Condition, Group, Operation, QueryPlan
from shopclerk.agent.analyst.parser.shape import natural_group
from shopclerk.agent.analyst.parser.vocabulary import say
from shopclerk.agent.analyst.wording import as_question
from shopclerk.models.datasets import LIVE, ColumnKind, Dataset

MAX_GROUPS_WORTH_SEEING = 30

Subject = tuple[Condition, ...]


def suggest(
    dataset: Dataset, subjects: Sequence[Subject], asked: Collection[str]
) -> QueryPlan | None:
    category = dataset.roles.category
    largest = [(Condition(column=category, test="is", values=(c,)),) for c in dataset.categories()]
    plans = (plan for subject in (*subjects, (), *largest) for plan in _about(subject, dataset))
    sound = (plan for plan, doubts in (of_one_kind(p, dataset) for p in plans) if not doubts)
    return next((plan for plan in sound if as_question(plan, dataset) not in asked), None)


def openers(dataset: Dataset) -> list[str]:
    """A few questions that suit the data set, worded as a person would."""
    labels = [c.name for c in dataset.columns if 1 < len(c.counts) <= MAX_GROUPS_WORTH_SEEING]
    columns = list(
        dict.fromkeys(filter(None, [dataset.roles.category, dataset.roles.intent, *labels]))
    )[:2]
    columns += ["week"] if dataset.roles.time else []
    subjects = [name for name in dataset.categories() if name.lower() != "other"]
    rows = say("rows.conversation" if dataset.name == LIVE else "rows.any")
    return [
        *(say("opener.per", rows=rows, column=column.replace("_", " ")) for column in columns),
        *([] if columns else [say("opener.total", rows=rows)]),
        *(say("opener.summary", category=name) for name in subjects[:1]),
        say("opener.suggestion"),
    ]


def _about(subject: Subject, dataset: Dataset) -> Iterator[QueryPlan]:
    settled = {condition.column for condition in subject}
    if dataset.nests_intents and dataset.roles.intent in settled:
        settled.add(dataset.roles.category)
    labels = (
        column.name
        for column in dataset.columns
        if column.kind is ColumnKind.LABEL and 1 < len(column.counts) <= MAX_GROUPS_WORTH_SEEING
    )
    columns = dict.fromkeys([natural_group(dataset, subject), *labels])
    groups = [Group(column=column) for column in columns if column and column not in settled]
    if dataset.roles.time:
        groups.insert(1, Group(column=dataset.roles.time, grain="month"))
    breakdowns = [
        QueryPlan(action=Operation.BREAKDOWN, conditions=subject, groups=(g,)) for g in groups
    ]
    yield from breakdowns[:1]
    if subject and dataset.roles.message:
        yield QueryPlan(action=Operation.SUMMARY, conditions=subject)
    yield from breakdowns[1:3]
