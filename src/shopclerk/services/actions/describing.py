"""An action in words: the preview that is confirmed, and what has really happened since."""

from decimal import Decimal

from shopclerk.models.action import Action, Plan, PlanLine, Proposal, Stage
from shopclerk.models.money import Amount, total
from shopclerk.models.requests import SendNotification, UpdateOrderStatus
from shopclerk.models.rules import Rules
from shopclerk.models.shop import Payment
from shopclerk.settings import ShopConfig
from shopclerk.wording import Wording


def as_proposal(action: Action, config: ShopConfig, replacement: Action | None = None) -> Proposal:
    wording = Wording(config.shop, action.language)
    is_open = action.stage is Stage.PROPOSED
    news = "" if is_open else outcome(action, config.rules, wording)
    if action.mailed_to and action.kind != "send_notification":
        news = wording.sentences([news, wording.say("outcome.mailed")])
    return Proposal(
        action_id=action.id,
        kind=action.kind,
        status=action.stage,
        summary=news if action.stage is Stage.TICKETED else _preview(action, wording),
        outcome=news or None,
        order_id=action.order_id,
        customer_id=action.customer_id,
        request=action.request,
        items=action.plan.lines,
        currency=action.plan.currency,
        refund=action.plan.refund,
        charge=action.plan.charge,
        movements=action.movements,
        needs_approval=bool(action.plan.held_by),
        reference=action.reference,
        expires_at=action.expires_at if is_open else None,
        replacement=replacement and as_proposal(replacement, config),
    )


def _preview(action: Action, wording: Wording) -> str:
    heading = wording.say(f"preview.{action.kind}", **_subject(action))
    conditions = wording.sentences(_conditions(action, wording))
    return "\n\n".join(filter(None, [f"{heading}\n{details(action, wording)}".strip(), conditions]))


def details(action: Action, wording: Wording) -> str:
    """The items, the address and the money, as a list."""
    plan = action.plan
    lines = [_line(line, plan, wording) for line in plan.lines]
    if plan.address:
        lines.append(str(plan.address))
    if plan.shipping:
        lines.append(wording.say("preview.shipping", amount=_amount(plan, plan.shipping)))
    if plan.fee:
        lines.append(wording.say("preview.fee", amount=_amount(plan, plan.fee)))
    lines += [_movement(f"preview.{m.kind}", m, plan, wording) for m in plan.movements]
    if isinstance(action.request, UpdateOrderStatus) and action.request.tracking_number:
        lines.append(f"{action.request.carrier or ''} {action.request.tracking_number}".strip())
    if isinstance(action.request, SendNotification):
        return f"\n{action.request.subject}\n\n{action.request.message}"
    return "\n".join(f"- {line}" for line in lines)


def outcome(action: Action, rules: Rules, wording: Wording) -> str:
    subject = _subject(action)
    request = wording.say(f"request.{action.kind}", **subject)
    stage = action.stage
    if action.kind == "send_notification" and stage is Stage.DONE:
        key = "done.send_notification" if action.mailed_to else "outcome.unsent"
        return wording.say(key, **subject)
    if stage is Stage.DONE:
        sentences = [wording.say(f"done.{action.kind}", **subject)]
    elif stage is Stage.SUPERSEDED and action.replaced_by:
        sentences = [wording.say("outcome.changed")]
    else:
        sentences = [wording.say(f"outcome.{stage}", request=request, **subject)]
    if action.goods_are_back and stage is not Stage.DONE:
        sentences.insert(0, wording.say("outcome.goods_are_back"))
    if stage is Stage.AWAITING_GOODS:
        sentences.append(_instructions(rules, wording))
    if stage in (Stage.DONE, Stage.AWAITING_GOODS, Stage.REQUESTED):
        sentences += _money(action, wording)
    if action.note:
        is_ours = stage is Stage.REFUSED
        sentences.append(action.note if is_ours else wording.say("outcome.note", note=action.note))
    return wording.sentences(sentences)


def method_name(method_id: str | None, kind: str | None, wording: Wording) -> str:
    """Such as "credit card …4242". Ids usually end in what tells a customer's cards apart."""
    if kind is None or method_id is None:
        return wording.say("method.original")
    name = wording.name_for("method", kind)
    return f"{name} …{method_id[-4:]}" if method_id[-4:].isdigit() else name


def _subject(action: Action) -> dict[str, object]:
    status = action.request.status if isinstance(action.request, UpdateOrderStatus) else None
    return {
        "order": action.order_id,
        "reference": action.reference,
        "address": action.plan.address,
        "recipient": action.plan.recipient,
        "status": status,
    }


def _amount(plan: Plan, value: Decimal) -> Amount:
    return Amount(value, str(plan.currency))


def _line(line: PlanLine, plan: Plan, wording: Wording) -> str:
    if line.replacement:
        price = _amount(plan, line.replacement.price)
        return wording.say("preview.swap", item=line, variant=line.replacement, price=price)
    return wording.say("preview.item", item=line, amount=_amount(plan, line.paid))


def _movement(key: str, movement: Payment, plan: Plan, wording: Wording) -> str:
    kind = plan.method_kinds.get(movement.method_id or "")
    method = method_name(movement.method_id, kind, wording)
    return wording.say(key, amount=_amount(plan, movement.amount), method=method)


def _conditions(action: Action, wording: Wording) -> list[str]:
    plan = action.plan
    keys = [f"condition.{rule}" for rule in plan.held_by]
    if action.kind == "cancel_order" and not plan.movements:
        keys.append("condition.nothing_to_refund")
    if action.kind == "request_refund":
        worth = total(line.paid for line in plan.lines) + plan.shipping - plan.fee
        keys += ["condition.capped"] if plan.refund < worth and plan.movements else []
        keys += [] if plan.movements else ["condition.no_refund"]
    if plan.stages[-2:] == (Stage.AWAITING_GOODS, Stage.REQUESTED):
        keys.append(f"condition.{action.kind}")
    elif plan.applied_by == "shop":
        keys.append("condition.by_shop")
    if plan.locks_order:
        keys.append("condition.locks_order")
    conditions = [wording.say(key) for key in keys]
    if plan.waived and action.override:
        rules = ", ".join(plan.waived)
        conditions.append(
            wording.say("condition.waived", rules=rules, reason=action.override.reason)
        )
    return conditions


def _money(action: Action, wording: Wording) -> list[str]:
    """Shopclerk moves no money itself, so the most it can say is what has been recorded."""
    if action.applied_at:
        state = "made" if action.plan.applied_by == "shop" else "recorded"
    else:
        state = "after_goods" if action.stage is Stage.AWAITING_GOODS else "requested"
    movements = action.plan.movements
    return [_movement(f"{m.kind}.{state}", m, action.plan, wording) for m in movements]


def _instructions(rules: Rules, wording: Wording) -> str:
    own = rules.return_instructions
    if isinstance(own, dict):
        own = own.get(wording.language) or next(iter(own.values()), "")
    return own or wording.say("outcome.default_instructions")
