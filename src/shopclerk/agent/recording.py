"""What is kept of a turn: its reply's details, where the dialogue stands, and how it went."""

from loguru import logger

from shopclerk.agent.builtin.dialogue_acts import answers_preview
from shopclerk.agent.loading import ABOUT_MEMORY
from shopclerk.agent.memory.extraction import may_hold_facts
from shopclerk.agent.memory.jobs import DISTIL, SUMMARISE, is_over_budget
from shopclerk.agent.shortcuts import is_shortcut
from shopclerk.agent.turn import Reply, Turn
from shopclerk.agent.understanding.understanding import LOST
from shopclerk.models.actions import IN_LEDGER
from shopclerk.models.conversations import (
    Answer,
    ConversationOutcome,
    Dialogue,
    Mode,
    ReplyDetails,
    TurnRecord,
)
from shopclerk.models.intent import Intent, Topic
from shopclerk.models.metrics import TurnOutcome
from shopclerk.services.background.metrics import Meter

HIDDEN = "••••••"


def turn_record(turn: Turn, reply: Reply, *, has_model: bool) -> TurnRecord:
    details = ReplyDetails(
        intent=turn.intent_of(reply),
        mode=reply.mode,
        used_tools=tuple(turn.steps),
        sources=reply.sources,
        pending_action=reply.proposal,
        choices=reply.choices,
        form=reply.form,
        refusal=turn.refusal_in(reply),
    )
    pending = reply.proposal or reply.settled or (None if reply.task else turn.open_proposal)
    has_missed = turn.is_missed_by(reply) and not turn.has_handed_off
    dialogue = Dialogue(
        language=turn.text.language,
        order_id=turn.order_in_focus,
        task=reply.task,
        proposal_id=pending.action_id if pending else None,
        previewed=reply.proposal is not None,
        needs_clear_yes=reply.needs_clear_yes,
        later=reply.later,
        misses=turn.dialogue.misses + 1 if has_missed else 0,
        has_signed_off=_has_signed_off(turn),
        refusal=turn.dialogue.refusal if details.intent is Intent.SMALL_TALK else details.refusal,
    )
    has_changed = reply.settled is not None and reply.settled.status in IN_LEDGER
    return TurnRecord(
        said=HIDDEN if turn.is_secret else turn.text.raw,
        reply=reply.text,
        workings=details,
        dialogue=dialogue,
        fell_back=reply.fell_back,
        follows=turn.history[-1].id if turn.history else turn.conversation.summarised_through,
        outcome=ConversationOutcome.SOLVED if has_changed else _outcome(turn, details),
        is_unanswered=_is_unanswered(turn, details),
        reports_a_change=has_changed,
        message_jobs=(DISTIL,) if _may_teach(turn, details) else (),
        conversation_jobs=(SUMMARISE,) if has_model and is_over_budget(turn.history) else (),
    )


def record_metrics(meter: Meter, turn: Turn, reply: Reply, answer: Answer, seconds: float) -> None:
    holds: dict[TurnOutcome, object] = {
        "silent": not answer.reply,
        "handed_off": turn.has_handed_off,
        "fallback": reply.fell_back,
        "unhelped": turn.is_missed_by(reply),
        "proposed": reply.proposal,
        "refused": turn.refusal_in(reply),
        "asked": reply.question,
    }
    outcome: TurnOutcome = next((each for each, is_so in holds.items() if is_so), "answered")
    meter.turn(answer.intent, answer.mode, outcome, seconds, turn.steps)
    tools = ", ".join(step.name for step in turn.steps) or "no tool"
    logger.info("Answered {} by {} with {}", answer.intent, answer.mode, tools)


def _outcome(turn: Turn, details: ReplyDetails) -> ConversationOutcome | None:
    """Thanks count only after an answer. After a miss or a refusal they are mere politeness."""
    if details.intent is not Intent.SMALL_TALK:
        return None
    was_helped = not (
        turn.was_not_helped or turn.is_awaiting_an_answer or turn.last_intent in (None, *LOST)
    )
    is_thanks = turn.route.topic is Topic.THANKS and turn.last_intent is not Intent.SMALL_TALK
    return ConversationOutcome.SOLVED if is_thanks and was_helped else turn.conversation.outcome


def _has_signed_off(turn: Turn) -> bool:
    text, follows_staff = turn.text, bool(turn.history) and turn.history[-1].role == "staff"
    is_farewell = turn.route.topic in (Topic.THANKS, Topic.GOODBYE) and not (
        text.says_yes() or text.is_question
    )
    return is_farewell and (follows_staff or turn.dialogue.has_signed_off)


def _is_unanswered(turn: Turn, details: ReplyDetails) -> bool:
    """A question that seems off-topic may only be one that the documents have yet to cover."""
    if turn.searches:
        return not any(each.is_answer for found in turn.searches for each in found.passages)
    is_new_question = turn.text.is_question and not (turn.dialogue.task or turn.hand_off)
    return is_new_question and details.intent in LOST and not turn.steps


def _may_teach(turn: Turn, details: ReplyDetails) -> bool:
    """Not where the built-in responder has said that it noted nothing."""
    if turn.stated:
        return True
    topic = turn.route.topic
    if not turn.profile.enabled or topic in ABOUT_MEMORY or details.intent is Intent.OUT_OF_SCOPE:
        return False
    if topic is Topic.STATE_PREFERENCE:
        return details.mode is Mode.MODEL
    return may_hold_facts(turn.text.raw) and not (is_shortcut(turn) or answers_preview(turn))
