"""What a message is to the dialogue so far: an answer, a change of subject, or giving up."""

from shopclerk.agent.builtin.flows.guest_proof import answers_proof
from shopclerk.agent.builtin.flows.registry import ASIDES, FLOWS, TASKS
from shopclerk.agent.builtin.reading.addresses import find_address
from shopclerk.agent.builtin.reading.wishes import SWAPS
from shopclerk.agent.builtin.slots import pick
from shopclerk.agent.turn import Turn
from shopclerk.agent.understanding.clauses import VAGUE, clauses_of
from shopclerk.agent.understanding.message import ParsedMessage
from shopclerk.agent.understanding.understanding import LOST, SURE
from shopclerk.models.conversations import Task
from shopclerk.models.intent import Intent, Topic

ABOUT_AN_ORDER = (
    Intent.ORDER_STATUS,
    Intent.CANCEL_ORDER,
    Intent.CHANGE_ORDER,
    Intent.RETURN_OR_REFUND,
    Intent.REFUND_STATUS,
)


def answers_preview(turn: Turn) -> bool:
    proposal = turn.last_proposal
    return bool(proposal and (turn.text.says_yes(proposal.request) or turn.text.says_no()))


def adds_to_a_ticket(turn: Turn) -> bool:
    """After a complaint about an order, "I have no photo" is meant for those who handle it."""
    route, text = turn.route, turn.text
    is_after_one = turn.last_intent is Intent.COMPLAINT and turn.dialogue.order_id
    is_unplaced = route.topic.intent in (*LOST, Intent.COMPLAINT) or route.confidence < SURE
    is_a_remark = text.content_words and not (text.is_question or text.says_yes() or text.says_no())
    is_waiting = turn.is_awaiting_an_answer or turn.awaits_staff
    return bool(is_after_one and is_unplaced and is_a_remark and not is_waiting)


def is_no_choice(turn: Turn) -> bool:
    """A yes does not say which of several things is wanted, and is no thanks either."""
    return turn.text.says_yes() and not turn.text.only_nods()


def gives_up(turn: Turn) -> bool:
    """An "I don't need it" is a reason to send something back, and not to stop doing so."""
    is_enough = turn.route.topic is Topic.NEVER_MIND and not _is_a_reason(turn.text)
    return turn.is_awaiting_an_answer and (is_enough or turn.text.says_no())


def _is_a_reason(text: ParsedMessage) -> bool:
    clauses = clauses_of(text)
    wishes = {wish for clause in clauses for wish in clause.wishes}
    return bool(wishes) and wishes <= VAGUE and not any(c.keeps or c.refuses for c in clauses)


def continues_task(turn: Turn, task: Task, *, is_plain_change: bool) -> bool:
    """Whether to try the message on the task. "No, keep the shirt" may amend it and not end it."""
    if task.question and (
        pick(task.question, turn.text) or answers_proof(task.question, turn.text)
    ):
        return True
    is_a_reason = task.question is not None and task.question.slot == "fault"
    is_an_amendment = is_a_reason or turn.text.corrects or turn.text.quantity is not None
    is_else = interrupts(turn, task, is_plain_change=is_plain_change)
    return not is_else and (is_an_amendment or not gives_up(turn))


def interrupts(turn: Turn, task: Task, *, is_plain_change: bool = False) -> bool:
    """Whether the message is clearly about something else, and so is no answer."""
    route, text, question = turn.route, turn.text, task.question
    if turn.address or (question and pick(question, text)):
        return False
    if question and answers_proof(question, text):
        return False
    if question and question.slot == "fault" and not (text.is_question or is_plain_change):
        return False
    if question and question.form and find_address(text)[0]:
        return False
    clauses = clauses_of(text)
    is_same_flow = FLOWS.get(route.topic) is FLOWS.get(task.topic)
    if task.topic in SWAPS and text.has("what_about"):
        return False
    if any(clause.inquires for clause in clauses) and route.topic not in TASKS and not is_same_flow:
        return True
    is_waiting = bool(question or turn.open_proposal) or text.corrects
    if is_same_flow:
        return not is_waiting
    if route.topic in ASIDES or route.topic is Topic.OUT_OF_SCOPE:
        return text.is_question or not is_waiting
    if question and question.slot in ("story", "email") and route.topic is not Topic.HUMAN:
        return False
    if route.topic not in TASKS:
        return False
    # "No, the lamp instead" corrects a return, although alone it reads like a swap.
    is_sure = route.confidence >= SURE and not (
        text.corrects or (is_waiting and _is_a_reason(text))
    )
    return is_plain_change or text.has("complains") or is_sure
