"""Gathers a turn's evidence. Nothing becomes a fact because a model has said it."""

import json
from collections.abc import Sequence

from shopclerk.agent.reply_check import events
from shopclerk.agent.reply_check.evidence import Evidence, facts_in
from shopclerk.agent.reply_check.figures import FigureValue
from shopclerk.agent.turn import Turn
from shopclerk.models.conversations import MAX_MESSAGE_LENGTH, Message, Mode, Step
from shopclerk.models.emails import normal_email
from shopclerk.models.errors import NotFound
from shopclerk.models.rules import Refused
from shopclerk.tools.orders import list_orders
from shopclerk.tools.tickets import create_support_ticket


def gather(turn: Turn) -> Evidence:
    services, language = turn.call.services, turn.text.language
    evidence = Evidence(services.config.shop, turn.call.translator.day(services.clock()))
    # A model writes the summary, so it serves only to name what can be looked up again.
    evidence.general.facts |= {
        f for f in facts_in(turn.conversation.summary) if f.kind == "reference"
    }
    evidence.general.facts |= facts_in(turn.dialogue.order_id or "")
    for fact in turn.profile.facts:
        evidence.general.facts |= facts_in(fact.value)
    for message in turn.history:
        if message.role != "user":
            _add_earlier_reply(evidence, message)
    # The model is shown less of the conversation than this.
    said = "; ".join(message.text for message in turn.history if message.role == "user")
    evidence.add_customer_text(said[-MAX_MESSAGE_LENGTH:], language)
    evidence.add_customer_text(turn.text.raw, language)
    if turn.hand_off and turn.hand_off.is_open:
        evidence.general.events |= events.TICKET_OPENED
    if turn.last_proposal:
        evidence.add_result(turn.last_proposal.model_dump(mode="json"))
    for step in turn.steps:
        _add_step(evidence, step)
    for result in turn.results:
        if isinstance(result, Refused) and {"order", "status"} <= result.details.keys():
            order = evidence.order(str(result.details["order"]))
            order.events |= events.of_status(str(result.details["status"]))
    evidence.work_out()
    return evidence


def _add_earlier_reply(evidence: Evidence, message: Message) -> None:
    workings = message.workings
    steps = workings.used_tools if workings else ()
    for step in steps:
        _add_step(evidence, step)
    if not workings or workings.mode is not Mode.MODEL:
        evidence.general.facts |= facts_in(message.text) - _arguments_of(steps)


def _add_step(evidence: Evidence, step: Step) -> None:
    if step.name == list_orders.name or step.result.get("error") == NotFound.code:
        evidence.general.events.add("not_found")
    if step.failed:
        if "rule" in step.result:
            evidence.general.facts |= facts_in(step.result["message"]) - _arguments_of([step])
    elif step.name == create_support_ticket.name:
        is_echo = normal_email(str(step.arguments.get("email"))) == step.result["email"]
        evidence.add_result(step.result | {"email": None} if is_echo else step.result)
        evidence.general.events |= events.TICKET_OPENED
    else:
        evidence.add_result(step.result)


def _arguments_of(steps: Sequence[Step]) -> set[FigureValue]:
    """Refusals and the built-in responder repeat these, and a model may have made them up."""
    texts = (
        value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for step in steps
        for value in step.arguments.values()
    )
    return set().union(*map(facts_in, texts))
