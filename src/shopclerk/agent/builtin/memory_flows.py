"""The flows about what Shopclerk remembers."""

from shopclerk.agent.builtin.slots import EVERYTHING, Ask, Slots
from shopclerk.agent.builtin.telling import listing
from shopclerk.agent.noticing import notice
from shopclerk.agent.turn import Reply
from shopclerk.models.profile import Fact, FactKey


def recall(slots: Slots) -> Reply:
    call = slots.turn.call
    return _no_memory(slots) or Reply(slots.teller.profile(call.services.profiles.get(call.caller)))


def take_note(slots: Slots) -> Reply:
    """Promises only what the job after this turn is sure to keep."""
    text = slots.turn.text.raw
    noted = [
        slots.teller.fact(s.key, s.value) for s in notice(text) if s.value and s.may_be_kept(text)
    ]
    told = listing(slots.say("profile.noted"), noted) if noted else slots.say("profile.heard")
    return _no_memory(slots) or Reply(told)


def forget(slots: Slots) -> Reply:
    if refusal := _no_memory(slots):
        return refusal
    call = slots.turn.call
    facts = call.services.profiles.get(call.caller).facts
    keys = _meant(slots, facts)
    if not keys:
        slots.require_news()
        if not facts:
            return Reply(slots.say("profile.empty"))
        options = {slots.say(f"fact.{fact.key}"): str(fact.key) for fact in facts}
        raise Ask(
            "fact", slots.say("ask.forget"), {slots.say("choice.everything"): EVERYTHING} | options
        )
    call.services.profiles.erase(call.caller, keys)
    if len(keys) == len(FactKey):
        return Reply(slots.say("profile.all_forgotten"))
    return Reply(slots.say("profile.forgotten", facts=[slots.say(f"fact.{key}") for key in keys]))


def _meant(slots: Slots, facts: tuple[Fact, ...]) -> list[FactKey]:
    text = slots.text
    if slots.picked:
        return [key for key in FactKey if slots.picked in (key, EVERYTHING)]
    names = {name: f.key for f in facts for name in (slots.say(f"fact.{f.key}"), f.value)}
    named = [names[name] for group in slots.namer.mentions(text, names) for name in group]
    if keys := [*named, *(statement.key for statement in notice(text.raw))]:
        return list(dict.fromkeys(keys))
    if text.has("all"):
        return list(FactKey)
    return slots.turn.keys_just_stated


def _no_memory(slots: Slots) -> Reply | None:
    if slots.turn.call.caller.customer_id is None:
        return Reply(slots.say("profile.guest"))
    return None if slots.turn.profile.enabled else Reply(slots.say("profile.off"))
