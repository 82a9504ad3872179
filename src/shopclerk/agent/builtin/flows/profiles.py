"""The flows about what Shopclerk remembers."""

from typing import NamedTuple

from shopclerk.agent.builtin.formatting import listing, paragraphs
from shopclerk.agent.builtin.slots import EVERYTHING, Ask, Slots
from shopclerk.agent.memory.extraction import extract_facts, has_words
from shopclerk.agent.turn import Reply
from shopclerk.agent.understanding.message import ParsedMessage
from shopclerk.models.profiles import Fact, FactKey


class FactToForget(NamedTuple):
    """What to forget: all of a key, or one of its several values."""

    key: FactKey
    value: str | None = None


def recall(slots: Slots) -> Reply:
    call = slots.turn.call
    return _no_memory(slots) or Reply(
        slots.formatter.profile(call.services.profiles.get(call.caller))
    )


def take_note(slots: Slots) -> Reply:
    """Promises only what the job after this turn is sure to keep."""
    if refusal := _no_memory(slots):
        return refusal
    stated = slots.turn.stated
    noted = [slots.formatter.fact(each.key, each.value) for each in stated if each.value]
    withdrawn = [each.withdraws for each in stated if each.withdraws]
    told = paragraphs(
        listing(slots.say("profile.noted"), noted) if noted else "",
        slots.say("profile.withdrawn", values=withdrawn) if withdrawn else "",
    )
    return Reply(told or slots.say("profile.not_noted"))


def forget(slots: Slots) -> Reply:
    if refusal := _no_memory(slots):
        return refusal
    call = slots.turn.call
    facts = call.services.profiles.get(call.caller).facts
    meant = _meant(slots, facts)
    if not meant:
        slots.require_progress()
        if not facts:
            return Reply(slots.say("profile.empty"))
        options = {slots.say(f"fact.{fact.key}"): str(fact.key) for fact in facts}
        raise Ask(
            "fact", slots.say("ask.forget"), {slots.say("choice.everything"): EVERYTHING} | options
        )
    for key, value in meant:
        if value:
            call.services.profiles.erase(call.caller, [key], value)
    keys = [key for key, value in meant if value is None]
    call.services.profiles.erase(call.caller, keys)
    if len(keys) == len(FactKey):
        return Reply(slots.say("profile.all_forgotten"))
    held = {fact.key for fact in facts}
    # "All but my name" takes in every other key, also those that hold nothing.
    told = [each for each in meant if each.key in held] or meant
    names = [value or slots.say(f"fact.{key}") for key, value in told]
    return Reply(slots.say("profile.forgotten", facts=names))


def _meant(slots: Slots, facts: tuple[Fact, ...]) -> list[FactToForget]:
    """Nothing if that is not clear, since an erased fact cannot be had back."""
    text = slots.text
    if slots.picked:
        return [FactToForget(key) for key in FactKey if slots.picked in (key, EVERYTHING)]
    wanted, ruled_out = text.split_exclusions()
    spared = _named(slots, ruled_out, facts)
    if has_words("whole_profile", wanted.raw) or (spared and wanted.has("all")):
        if ruled_out.raw.strip() and not spared:
            return []
        return [FactToForget(key) for key in FactKey if key not in {each.key for each in spared}]
    if spared and (others := [t for t in _named(slots, wanted, facts) if t not in spared]):
        return others
    if spared and text.has("all"):
        return []
    # In "don't keep my size", what follows "keep" is no exception.
    if has_words("whole_profile", text.raw):
        return list(map(FactToForget, FactKey))
    if named := _named(slots, text, facts):
        return named
    if has_words("own_fact", text.raw):
        return []
    return list(map(FactToForget, FactKey if text.has("all") else slots.turn.keys_just_stated))


def _named(slots: Slots, text: ParsedMessage, facts: tuple[Fact, ...]) -> list[FactToForget]:
    """By a fact's label or its value, or in words that would state it."""
    names = {slots.say(f"fact.{fact.key}"): FactToForget(fact.key) for fact in facts}
    names |= {f.value: FactToForget(f.key, f.value if f.key.holds_several else None) for f in facts}
    named = [names[name] for group in slots.product_matcher.mentions(text, names) for name in group]
    return list(
        dict.fromkeys([*named, *(FactToForget(each.key) for each in extract_facts(text.raw))])
    )


def _no_memory(slots: Slots) -> Reply | None:
    if slots.turn.call.caller.customer_id is None:
        return Reply(slots.say("profile.guest"))
    return None if slots.turn.profile.enabled else Reply(slots.say("profile.off"))
