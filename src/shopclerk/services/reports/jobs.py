"""The background job that keeps the Overview's counts of past days."""

from shopclerk.services.background.runner import JobRunner
from shopclerk.services.reports.overview import Overviews


def register(runner: JobRunner, overviews: Overviews) -> None:
    runner.repeat("recount_overview", overviews.recount)
