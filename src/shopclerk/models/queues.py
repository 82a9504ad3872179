"""The lists in which actions wait for staff."""

from enum import StrEnum

from shopclerk.models.actions import Action, Stage


class Queue(StrEnum):
    APPROVE = "approve"
    CONFIRM = "confirm"
    """Proposals of staff's own, such as those that a key made over MCP."""
    CARRY_OUT = "carry_out"
    RECEIVE = "receive"


def queue_of(action: Action) -> Queue | None:
    if action.is_to_do or (action.doubt and action.counts):
        return Queue.CARRY_OUT
    match action.stage:
        case Stage.AWAITING_APPROVAL:
            return Queue.APPROVE
        case Stage.PROPOSED if action.proposed_by_staff:
            return Queue.CONFIRM
        case Stage.AWAITING_GOODS:
            return Queue.RECEIVE
        case _:
            return None
