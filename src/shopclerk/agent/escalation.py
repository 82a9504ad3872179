"""When a person is called. Code decides that, before and after whoever answers."""

from dataclasses import replace

from shopclerk.agent.builtin.dialogue_acts import ABOUT_AN_ORDER, answers_preview
from shopclerk.agent.builtin.flows.hand_offs import call_staff, own_address
from shopclerk.agent.turn import SILENCE, Reply, Turn
from shopclerk.agent.understanding.alarms import Alarms
from shopclerk.agent.understanding.understanding import LOST, SURE
from shopclerk.models.conversations import Mode
from shopclerk.models.hand_offs import AlreadyHandled, HandOffCause, HandOffStatus
from shopclerk.models.intent import Intent, Topic
from shopclerk.models.shop_rules import OVERRIDABLE

GRAVE = (HandOffCause.SAFETY, HandOffCause.LEGAL, HandOffCause.CHARGEBACK)


class Escalation:
    """Decides when a turn calls a person."""

    def __init__(self, alarms: Alarms) -> None:
        self._alarms = alarms

    def at_once(self, turn: Turn) -> Reply | None:
        """The reply, when the message is a matter for staff whatever else it is."""
        has_left_address = _take_address(turn)
        if turn.hand_off and turn.hand_off.status is HandOffStatus.CLAIMED:
            if turn.cause in GRAVE and turn.cause.priority.rank > turn.hand_off.cause.priority.rank:
                self._call(turn, turn.cause)
            return SILENCE
        if turn.cause is HandOffCause.NOT_HELPED:
            return self._call(turn, turn.cause) if turn.was_not_helped else None
        if turn.cause:
            return None if _is_servable(turn) else self._call(turn, turn.cause)
        if has_left_address and not (turn.dialogue.question or turn.text.numbers):
            translator, hand_offs = turn.call.translator, turn.call.services.hand_offs
            how = hand_offs.how_staff_answer(translator, turn.text.own_email)
            return Reply(
                translator.sentences([translator.say("hand_off.thanks"), how]), Intent.HUMAN
            )
        return None

    def after(self, turn: Turn, reply: Reply) -> Reply:
        """The reply, or what takes its place when it would let the customer down again."""
        if turn.cause and turn.cause is not HandOffCause.NOT_HELPED:
            return self._call_as_well(turn, turn.cause, reply)
        if turn.has_handed_off or reply.settled:
            return reply
        if turn.awaits_staff:
            return _asking_whose_address(turn, _while_waiting(turn, reply))
        if reply.proposal:
            return reply
        if _presses_on(turn, reply):
            notice = self._call(turn, HandOffCause.EXCEPTION)
            return _with_notice(turn, reply, notice) if turn.refusal_in(reply) else notice
        if turn.is_missed_by(reply) and turn.was_not_helped:
            return self._call(turn, HandOffCause.NOT_HELPED)
        if any(isinstance(result, AlreadyHandled) for result in turn.results):
            return self.keep_promise(turn) or reply
        return reply

    def keep_promise(self, turn: Turn) -> Reply | None:
        """A model wants staff to take over. After a hand-back, the customer must want it too."""
        try:
            return self._call(turn, HandOffCause.REFERRED)
        except AlreadyHandled:
            agrees = turn.text.says_yes() or turn.route.topic is Topic.HUMAN
            return self._call(turn, HandOffCause.ASKED) if agrees else None

    def _call(self, turn: Turn, cause: HandOffCause) -> Reply:
        return call_staff(turn, cause, self._alarms)

    def _call_as_well(self, turn: Turn, cause: HandOffCause, reply: Reply) -> Reply:
        if cause is HandOffCause.EXCEPTION and reply.proposal:
            return reply
        if turn.has_handed_off:
            if cause in GRAVE:
                self._call(turn, cause)  # A model's own call does not carry the cause's priority.
            return reply
        notice = self._call(turn, cause)
        return notice if turn.is_missed_by(reply) else _with_notice(turn, reply, notice)


def _is_servable(turn: Turn) -> bool:
    """An angry "where is my order" gets its answer, and staff are called after that."""
    route = turn.route
    is_request = answers_preview(turn) or (
        route.topic.intent in ABOUT_AN_ORDER and route.confidence >= SURE
    )
    return is_request and turn.cause is not HandOffCause.SAFETY and not turn.is_guest


def _take_address(turn: Turn) -> bool:
    call, email = turn.call, own_address(turn)
    if not (email and turn.hand_off and turn.hand_off.is_open):
        return False
    return call.services.hand_offs.leave_email(call.caller, turn.conversation.id, email)


def _asking_whose_address(turn: Turn, reply: Reply) -> Reply:
    """A guest's address may have been meant for staff, although it was not plainly given."""
    is_in_doubt = turn.text.email and not (turn.text.own_email or reply.question or reply.proposal)
    if is_in_doubt and turn.is_guest:
        return reply.along_with(turn.call.translator.say("hand_off.ask_whose_email"))
    return reply


def _presses_on(turn: Turn, reply: Reply) -> bool:
    """After a refusal that staff could set aside: asks again, or argues beyond the agent's ken."""
    rule = turn.dialogue.refusal
    if not (rule in OVERRIDABLE and turn.order_in_focus == turn.dialogue.order_id):
        return False
    argues = turn.intent_of(reply) in LOST and bool(turn.text.content_words)
    is_unanswered = reply.mode is Mode.BUILTIN and not turn.text.is_question
    return turn.refusal_in(reply) is rule or (argues and is_unanswered)


def _while_waiting(turn: Turn, reply: Reply) -> Reply:
    """What the agent cannot place, or would pass on, is meant for those who are coming."""
    translator, route, task = turn.call.translator, turn.route, turn.dialogue.task
    told = [translator.say("hand_off.added"), turn.call.services.hand_offs.hours(translator)]
    noted = Reply(translator.sentences(told), Intent.HUMAN)
    is_lost = turn.is_missed_by(reply) and not reply.proposal
    if is_lost or translator.say("choice.human") in reply.choices:
        return replace(noted, task=task)
    if turn.refusal_in(reply) or route.topic is Topic.TICKET_STATUS:
        return _with_notice(turn, reply, noted)
    is_a_guess = route.confidence < SURE and not (turn.text.numbers or turn.has_filed)
    is_idle = route.topic in (Topic.GREETING, Topic.NEVER_MIND, Topic.OUT_OF_SCOPE)
    is_for_staff = (is_a_guess or is_idle) and not turn.is_awaiting_an_answer
    return noted if reply.mode is Mode.BUILTIN and is_for_staff else reply


def _with_notice(turn: Turn, reply: Reply, notice: Reply) -> Reply:
    """A refusal then no longer suggests asking for a person."""
    told = reply.text.replace(turn.call.translator.say("instead.staff"), "").strip()
    return replace(reply, text=told).along_with(notice.text)
