"""Reads a question in the light of the one before it."""

from shopclerk.agent.analyst.parser.parsing import ParsedQuestion
from shopclerk.agent.analyst.parser.plan import Condition, Operation, QueryPlan
from shopclerk.models.datasets import Dataset

DEFAULT_EXAMPLES = 5
QUOTING = (Operation.EXAMPLES, Operation.SEARCH)


def resolve(reading: ParsedQuestion, last: QueryPlan | None, dataset: Dataset) -> QueryPlan | None:
    """None when the question gives nothing to go by."""
    if last and follows_on(reading):
        return refine(last, reading, dataset)
    if reading.action:
        return reading.plan(reading.action)
    return reading.plan(Operation.SUMMARY) if reading.conditions else None


def follows_on(reading: ParsedQuestion) -> bool:
    cues, action = reading.cues, reading.action
    wants_more = "more" in cues and "which" not in cues and action in (None, *QUOTING)
    if cues & {"follow", "instead"} or wants_more:
        return True
    if action in (Operation.EXAMPLES, Operation.SUMMARY):
        return not (reading.conditions or reading.unknown or "whole" in cues)
    if action is Operation.BREAKDOWN:
        is_bare = not cues & {"count", "share", "breakdown", "which", "show", "most", "vague"}
        return is_bare and "by" in cues and not reading.conditions
    return action is None and bool(reading.parts) and "which" not in cues


def refine(last: QueryPlan, reading: ParsedQuestion, dataset: Dataset) -> QueryPlan:
    """What the new question states replaces its counterpart, and the rest stays."""
    if last.dated_by and reading.sole_event and reading.action is None:
        return _redated(last, last.dated_by, reading.sole_event).but(offset=0)
    action, parts = reading.action or last.action, dict(reading.parts)
    if last.dated_by and "dated_by" not in parts:
        stated = _redated(reading.plan(action), dataset.roles.time, last.dated_by)
        parts = {name: getattr(stated, name) for name in (*parts, "dated_by")}
    new: tuple[Condition, ...] = parts.get("conditions", ())
    if "more" in reading.cues and not new and action in QUOTING and last.action in QUOTING:
        shown = last.limit or DEFAULT_EXAMPLES
        return last.but(offset=last.offset + shown, limit=parts.get("limit", shown))
    if action is Operation.SEARCH and reading.action is None and (new or reading.unknown):
        return last.but(topic=" ".join([*(each.said for each in new), *reading.unknown]), offset=0)
    kept = [] if "whole" in reading.cues else [
        old for old in last.conditions if not any(_replaces(each, old, dataset) for each in new)
    ]  # fmt: skip
    parts["conditions"] = (*kept, *new)
    if "share" in reading.cues and new:
        parts["out_of"] = len(kept)
    if (
        last.action is Operation.MEASURE
        and action is Operation.BREAKDOWN
        and "count" not in reading.cues
    ):
        action = Operation.MEASURE
    if action is not last.action:
        return QueryPlan(action=action, **parts)
    same_shape = len(parts["conditions"]) == len(last.conditions)
    return last.but(**{"offset": 0, "out_of": last.out_of if same_shape else 0} | parts)


def _redated(plan: QueryPlan, old: str | None, new: str) -> QueryPlan:
    """The same plan by another column of dates."""
    return plan.but(
        dated_by=new,
        conditions=tuple(
            c.but(column=new) if old and c.column == old else c for c in plan.conditions
        ),
        groups=tuple(g.but(column=new) if g.column == old else g for g in plan.groups),
    )


def _replaces(new: Condition, old: Condition, dataset: Dataset) -> bool:
    family = {dataset.roles.category, dataset.roles.intent} if dataset.nests_intents else set()
    return new.column == old.column or {new.column, old.column} == family
