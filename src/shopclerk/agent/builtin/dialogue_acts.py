"""What a message is to the dialogue so far: an answer, a change of subject, or giving up."""

from shopclerk.agent.builtin.addresses import find_address
from shopclerk.agent.builtin.flows.guest_proof import answers_proof
from shopclerk.agent.builtin.flows.registry import ASIDES, FLOWS, TASKS
from shopclerk.agent.builtin.slots import pick
from shopclerk.agent.turn import Turn
from shopclerk.models.conversations import Mode, Task
from shopclerk.models.intent import Intent, Topic

ABOUT_AN_ORDER = (
    Intent.ORDER_STATUS,
    Intent.CANCEL_ORDER,
    Intent.CHANGE_ORDER,
    Intent.RETURN_OR_REFUND,
    Intent.REFUND_STATUS,
)
SURE = 0.8
FRAGMENT_WORDS = 3


def needs_builtin(turn: Turn) -> bool:
    """Never left to a model: a yes, a guest's proof, a call for staff, and off-topic talk."""
    task = turn.dialogue.task
    is_proving = bool(task and task.question and task.question.slot.startswith("guest"))
    return (
        answers_preview(turn)
        or turn.address is not None
        or (turn.is_guest and (is_proving or turn.route.topic.intent in ABOUT_AN_ORDER))
        or turn.route.topic is Topic.FORGET_PROFILE
        or (turn.route.topic is Topic.HUMAN and turn.route.confidence >= SURE)
        or (turn.route.topic is Topic.NEVER_MIND and bool(turn.keys_just_stated))
        or (turn.route.topic is Topic.OUT_OF_SCOPE and not _answers_the_model(turn))
    )


def is_plain_request(turn: Turn) -> bool:
    task = turn.dialogue.task
    if task and task.question and not turn.dialogue.misses and not interrupts(turn, task):
        return True
    return turn.route.plain and turn.route.topic is not Topic.POLICY


def answers_preview(turn: Turn) -> bool:
    proposal = turn.last_proposal
    return bool(proposal and (turn.text.says_yes(proposal.request) or turn.text.says_no()))


def gives_up(turn: Turn) -> bool:
    return turn.is_awaiting_an_answer and (
        turn.route.topic is Topic.NEVER_MIND or turn.text.says_no()
    )


def continues_task(turn: Turn, task: Task) -> bool:
    """Whether to try the message on the task. "No, keep the shirt" may amend it and not end it."""
    if task.question and (
        pick(task.question, turn.text) or answers_proof(task.question, turn.text)
    ):
        return True
    return not interrupts(turn, task) and (turn.text.corrects or not gives_up(turn))


def interrupts(turn: Turn, task: Task) -> bool:
    """Whether the message is clearly about something else, and so is no answer."""
    route, text, question = turn.route, turn.text, task.question
    if turn.address or (question and pick(question, text)):
        return False
    if question and answers_proof(question, text):
        return False
    if question and question.form and find_address(text)[0]:
        return False
    is_waiting = bool(question or turn.open_proposal) or text.corrects
    if FLOWS.get(route.topic) is FLOWS.get(task.topic):
        return not is_waiting
    if route.topic in ASIDES or route.topic is Topic.OUT_OF_SCOPE:
        return text.is_question or not is_waiting
    if question and question.slot in ("story", "email") and route.topic is not Topic.HUMAN:
        return False
    if route.topic not in TASKS:
        return False
    # "No, the lamp instead" corrects a return, although alone it reads like a swap.
    return text.has("request") or (route.confidence >= SURE and not text.corrects)


def _answers_the_model(turn: Turn) -> bool:
    """A reply like "the blue one", or an address, looks off-topic when it is read alone."""
    last = turn.history[-1] if turn.history else None
    if not (last and last.workings and last.workings.mode is Mode.MODEL):
        return False
    is_fragment = len(turn.text.content_words) <= FRAGMENT_WORDS and turn.route.confidence < SURE
    is_detail = is_fragment or turn.text.email or find_address(turn.text)[0]
    return bool(is_detail) and not turn.text.is_question
