"""Makes a plan of a question, in the light of the one before it."""

from typing import get_args

from shopclerk.agent.analyst.parser.parsing import ParsedQuestion
from shopclerk.agent.analyst.parser.plan import Condition, Operation, QueryPlan
from shopclerk.agent.analyst.parser.sentence import Doubt
from shopclerk.models.datasets import KIND, LIVE, Dataset, RecordKind, kind_with

DEFAULT_EXAMPLES = 5
QUOTING = (Operation.EXAMPLES, Operation.SEARCH)


def resolve(
    reading: ParsedQuestion, last: QueryPlan | None, dataset: Dataset
) -> tuple[QueryPlan | None, list[Doubt]]:
    """What was understood, which may be run only if there is no doubt."""
    doubts = list(reading.doubts)
    if last and follows_on(reading):
        plan = _refined(last, reading, dataset)
    elif reading.action or reading.conditions:
        plan = reading.plan(reading.action or Operation.SUMMARY)
        doubts += [Doubt("nothing_before")] if reading.cues & {"those", "follow"} else []
    else:
        return None, doubts or [Doubt("unclear")]
    is_of_either = dataset.name == LIVE and not (plan.kind or any(map(kind_with, plan.columns)))
    if is_of_either and plan.action is Operation.COUNT and not plan.is_share:
        sides = (Condition(column=KIND, test="is", values=(k,)) for k in get_args(RecordKind))
        return plan.but(action=Operation.COMPARISON, sides=tuple(sides)), doubts
    if dataset.name == LIVE and set(get_args(RecordKind)) <= reading.cues:
        doubts.append(Doubt("both_kinds"))
    plan, mixed = of_one_kind(plan, dataset)
    return plan, list(dict.fromkeys([*doubts, *mixed]))


def of_one_kind(plan: QueryPlan, dataset: Dataset) -> tuple[QueryPlan, list[Doubt]]:
    """In `live`, it is about conversations unless it names tickets or one of their columns."""
    if dataset.name != LIVE or plan.action in (Operation.SEARCH, Operation.SCHEMA):
        return plan, []
    kinds = {kind for kind in (plan.kind, *map(kind_with, plan.columns)) if kind}
    kind = plan.kind or min(kinds, default=None if KIND in plan.columns else "conversation")
    return plan.but(kind=kind), [Doubt("both_kinds")] if len(kinds) > 1 else []


def follows_on(reading: ParsedQuestion) -> bool:
    cues, action = reading.cues, reading.action
    wants_more = "more" in cues and "which" not in cues and action in (None, *QUOTING)
    if cues & {"follow", "those", "instead"} or wants_more:
        return True
    if action in (Operation.EXAMPLES, Operation.SUMMARY):
        return not (reading.conditions or reading.unknown or cues & {"whole", "rows"})
    if action is Operation.BREAKDOWN:
        is_bare = not cues & {"count", "share", "breakdown", "which", "show", "most", "rows"}
        return is_bare and bool(cues & {"by", "recurring"}) and not reading.conditions
    return action is None and bool(reading.parts) and not cues & {"which", "rows"}


def _refined(last: QueryPlan, reading: ParsedQuestion, dataset: Dataset) -> QueryPlan:
    """What the new question states replaces its counterpart, and the rest stays."""
    if last.dated_by and reading.sole_event and reading.action is None:
        return _redated(last, last.dated_by, reading.sole_event).but(offset=0)
    if KIND in last.columns and last.sides:
        last = last.but(action=Operation.COUNT, sides=())
    action = reading.action or last.action
    stated = reading.plan(action)
    if last.dated_by and not stated.dated_by:
        stated = _redated(stated, dataset.roles.time, last.dated_by)
    parts = {name: getattr(stated, name) for name in (*reading.parts, "dated_by")}
    if "more" in reading.cues and not stated.conditions and {action, last.action} <= {*QUOTING}:
        shown = last.limit or DEFAULT_EXAMPLES
        return last.but(offset=last.offset + shown, limit=stated.limit or shown)
    parts["conditions"] = _conditions(last, stated, reading, dataset)
    parts["kind"] = stated.kind or last.kind
    if last.measure and action is Operation.BREAKDOWN and "count" not in reading.cues:
        action = Operation.MEASURE
    if action is Operation.COMPARISON and not stated.sides and last.sides:
        is_replaced = any(new.column == last.sides[0].column for new in stated.conditions)
        action = Operation.COUNT if is_replaced else action
    parts["is_share"] = stated.is_share or (last.is_share and reading.action is None)
    if action is last.action:
        return last.but(**parts, offset=0)
    return QueryPlan(action=action, **parts)


def _conditions(
    last: QueryPlan, stated: QueryPlan, reading: ParsedQuestion, dataset: Dataset
) -> tuple[Condition, ...]:
    """ "Of those" narrows the rows down, while "what about" swaps one filter for another."""
    roles, old = dataset.roles, () if "whole" in reading.cues else last.conditions
    family = {roles.category, roles.intent} if dataset.nests_intents else set()
    is_share = last.is_share and reading.action is None

    def rivals(new: Condition) -> list[Condition]:
        found = [c for c in old if c.column == new.column or {c.column, new.column} == family]
        return [] if "those" in reading.cues else found

    replaced = [each for new in (*stated.conditions, *stated.sides) for each in rivals(new)]
    kept = [each for each in old if each not in replaced]
    if not is_share:
        is_whole = "share" in reading.cues and bool(stated.conditions)
        return (*(each.but(is_whole=is_whole) for each in kept), *stated.conditions)
    added = (new.but(is_whole=all(c.is_whole for c in rivals(new))) for new in stated.conditions)
    return (*kept, *added)


def _redated(plan: QueryPlan, old: str | None, new: str) -> QueryPlan:
    """The same plan by another column of dates."""
    parts = {
        name: tuple(
            e.but(column=new) if old and e.column == old else e for e in getattr(plan, name)
        )
        for name in ("conditions", "sides", "groups")
    }
    return plan.but(dated_by=new, **parts)
