"""An action in words: the preview that is confirmed, and what has really happened since."""

from decimal import Decimal

from shopclerk.models.actions import Action, Movement, Plan, PlanLine, Stage
from shopclerk.models.money import ZERO, Amount
from shopclerk.models.proposals import Proposal
from shopclerk.models.shop import sum_of
from shopclerk.models.shop_rules import Rules
from shopclerk.services.actions.kinds import KINDS
from shopclerk.settings import ShopConfig
from shopclerk.text.translator import Translator


def as_proposal(action: Action, config: ShopConfig, replacement: Action | None = None) -> Proposal:
    translator = Translator(config.shop, action.language)
    is_open = action.stage is Stage.PROPOSED
    news = "" if is_open else outcome(action, config.rules, translator)
    if action.mailed_to and not action.request.written_email:
        news = translator.sentences([news, translator.say("outcome.mailed")])
    movements = tuple(movement.as_payment() for movement in _asked_for(action))
    return Proposal(
        action_id=action.id,
        kind=action.kind,
        status=action.stage,
        summary=news if action.stage is Stage.TICKETED else _preview(action, translator),
        outcome=news or None,
        order_id=action.order_id,
        customer_id=action.customer_id,
        request=action.request,
        items=action.plan.lines,
        currency=action.plan.currency,
        refund=sum_of(movements, "refund"),
        charge=sum_of(movements, "payment"),
        movements=movements,
        refunded=sum_of((m for m in _certain(action) if _state(action, m) == "made"), "refund"),
        deduction=action.plan.deduction,
        needs_check=action.needs_check,
        needs_approval=bool(action.plan.held_by),
        reference=action.reference,
        expires_at=action.expires_at if is_open else None,
        replacement=replacement and as_proposal(replacement, config),
    )


def _certain(action: Action) -> list[Movement]:
    """While staff have a question to answer, the refund that it is about is left unsaid."""
    return [m for m in action.movements if not (action.doubt and m in action.open_refunds)]


def _asked_for(action: Action) -> list[Movement]:
    """A to-do never asks the shop for money that its own record shows, or may show, as paid."""
    if action.is_to_do:
        return [] if action.doubt else action.due
    return _certain(action)


def _preview(action: Action, translator: Translator) -> str:
    heading = translator.say(f"preview.{action.kind}", **_subject(action))
    conditions = translator.sentences(_conditions(action, translator))
    return "\n\n".join(
        filter(None, [f"{heading}\n{details(action, translator)}".strip(), conditions])
    )


def details(action: Action, translator: Translator) -> str:
    """The items, the address and the money, as a list."""
    if email := action.request.written_email:
        return f"\n{email.subject}\n\n{email.body}"
    plan = action.plan
    lines = [_line(line, plan, translator) for line in plan.lines]
    if plan.address:
        lines.append(str(plan.address))
    if plan.shipping:
        lines.append(translator.say("preview.shipping", amount=_amount(plan, plan.shipping)))
    for key, amount in (
        ("fee", plan.fee),
        ("deduction", plan.deduction),
        ("short", plan.shortfall),
        ("added", action.added_by_shop),
    ):
        if amount:
            lines.append(translator.say(f"preview.{key}", amount=_amount(plan, amount)))
    for movement in _certain(action):
        is_paid = action.is_to_do and movement.kind == "refund" and not action.is_due(movement)
        key = "preview.refund_on_record" if is_paid else f"preview.{movement.kind}"
        lines.append(_movement(key, movement, plan, translator))
    lines += KINDS[action.kind].details(action.request)
    return "\n".join(f"- {line}" for line in lines)


def outcome(action: Action, rules: Rules, translator: Translator) -> str:
    subject = _subject(action)
    request = translator.say(f"request.{action.kind}", **subject)
    stage = action.progress
    if action.request.written_email and stage is Stage.DONE:
        key = f"done.{action.kind}" if action.mailed_to else "outcome.unsent"
        return translator.say(key, **subject)
    if stage is Stage.DONE:
        sentences = [translator.say(f"done.{action.kind}", **subject)]
    elif stage is Stage.SUPERSEDED and action.replaced_by:
        sentences = [translator.say("outcome.changed")]
    elif action.refunds_goods and action.goods_are_back and action.movements and not action.due:
        sentences = []  # The shop has paid, and only its word that all is done is missing.
    else:
        sentences = [translator.say(f"outcome.{stage}", request=request, **subject)]
    if action.goods_are_back and stage is not Stage.DONE:
        sentences.insert(0, translator.say("outcome.goods_are_back"))
    if _is_just_approved(action):
        sentences.insert(0, translator.say("outcome.approved"))
    if stage is Stage.AWAITING_GOODS:
        sentences.append(_instructions(rules, translator))
    if stage in (Stage.DONE, Stage.AWAITING_GOODS, Stage.REQUESTED) or action.is_still_owed:
        sentences += _money(action, translator)
    if action.note:
        is_ours = stage is Stage.REFUSED
        sentences.append(
            action.note if is_ours else translator.say("outcome.note", note=action.note)
        )
    return translator.sentences(sentences)


def _is_just_approved(action: Action) -> bool:
    """Whether it rests at the first stage after its approval that needs somebody."""
    plan = action.plan
    if Stage.AWAITING_APPROVAL not in plan.stages or action.proposed_by_staff or action.revision:
        return False
    skipped = (Stage.REQUESTED,) if plan.applied_by == "shopclerk" else ()
    ahead = (stage for stage in (*plan.stages[1:], Stage.DONE) if stage not in skipped)
    return action.stage is next(ahead)


def method_name(method_id: str | None, kind: str | None, translator: Translator) -> str:
    """Such as "credit card …4242". Ids usually end in what tells a customer's cards apart."""
    if kind is None or method_id is None:
        return translator.say("method.original")
    name = translator.name_for("method", kind)
    return f"{name} …{method_id[-4:]}" if method_id[-4:].isdigit() else name


def _subject(action: Action) -> dict[str, object]:
    change = action.request.status_change
    return {
        "order": action.order_id,
        "reference": action.reference,
        "address": action.plan.address,
        "recipient": action.plan.recipient,
        "status": change and change.status,
    }


def _amount(plan: Plan, value: Decimal) -> Amount:
    return Amount(value, str(plan.currency))


def _line(line: PlanLine, plan: Plan, translator: Translator) -> str:
    if line.replacement:
        price = _amount(plan, line.replacement.price)
        return translator.say("preview.swap", item=line, variant=line.replacement, price=price)
    if not plan.has_prices:
        return translator.show(line)
    return translator.say("preview.item", item=line, amount=_amount(plan, line.paid))


def _movement(key: str, movement: Movement, plan: Plan, translator: Translator) -> str:
    kind = plan.method_kinds.get(movement.method_id or "")
    method = method_name(movement.method_id, kind, translator)
    return translator.say(key, amount=_amount(plan, movement.amount), method=method)


def _conditions(action: Action, translator: Translator) -> list[str]:
    plan = action.plan
    is_ahead = action.confirmed_at is None or action.stage is Stage.AWAITING_APPROVAL
    keys = [*(plan.held_by if is_ahead else ()), *KINDS[action.kind].conditions(action)]
    if plan.stages[-2:] == (Stage.AWAITING_GOODS, Stage.REQUESTED):
        keys += [] if action.goods_are_back else [action.kind]
    elif plan.applied_by == "shop" and not action.applied_at:
        keys.append("by_shop")
    if plan.locks_order:
        keys.append("locks_order")
    conditions = [translator.say(f"condition.{key}") for key in keys]
    if plan.waived and action.override:
        rules = ", ".join(plan.waived)
        conditions.append(
            translator.say("condition.waived", rules=rules, reason=action.override.reason)
        )
    return conditions


def _money(action: Action, translator: Translator) -> list[str]:
    """A sentence for each method and state, however many movements they have."""
    sums: dict[tuple[str, str | None], Movement] = {}
    for movement in _certain(action):
        key = (f"{movement.kind}.{_state(action, movement)}", movement.method_id)
        so_far = sums[key].amount if key in sums else ZERO
        sums[key] = movement.but(amount=so_far + movement.amount)
    sentences = [_movement(key, each, action.plan, translator) for (key, _), each in sums.items()]
    if (deduction := action.plan.deduction - action.added_by_shop) > 0:
        amount = _amount(action.plan, deduction)
        sentences.insert(0, translator.say("refund.deducted", amount=amount))
    if action.resumes_at and any(each.amount_failed for each in action.baseline.payments):
        sentences.insert(0, translator.say("refund.failed"))
    if action.doubt and action.made_off_record:
        amount = _amount(action.plan, action.doubt.amount)
        sentences.append(translator.say("refund.differs", amount=amount))
    elif action.doubt:
        sentences.append(translator.say("refund.in_question"))
    return sentences


def _state(action: Action, movement: Movement) -> str:
    """Shopclerk moves no money itself, so `made` is only ever the shop's word."""
    if movement.record and movement.record.is_pending:
        return "pending"
    if not action.is_due(movement):
        return "made" if movement.is_on_record or action.plan.applied_by == "shop" else "recorded"
    if movement.is_late or (action.is_still_owed and movement.kind == "refund"):
        return "owed"
    return "after_goods" if action.stage is Stage.AWAITING_GOODS else "requested"


def _instructions(rules: Rules, translator: Translator) -> str:
    own = rules.return_instructions
    if isinstance(own, dict):
        own = own.get(translator.language) or next(iter(own.values()), "")
    return own or translator.say("outcome.default_instructions")
