"""The background job that reassesses the actions which an earlier version stored."""

from shopclerk.services.actions.review import ActionReview
from shopclerk.services.background.runner import JobRunner


def register(runner: JobRunner, review: ActionReview) -> None:
    runner.repeat("follow_up_actions", review.catch_up)
