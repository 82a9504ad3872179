"""The Overview: how support has gone, in figures and charts."""

from datetime import timedelta

from fastapi import APIRouter, Response

from shopclerk.app.desk.visit import NavigationEntry, TheVisit

router = APIRouter(prefix="/overview")
entry = NavigationEntry("Overview", "/staff/overview", icon="chart")

PERIODS = {7: "7 days", 30: "30 days", 90: "90 days", 365: "12 months"}


@router.get("")
def overview(visit: TheVisit, days: int = 30) -> Response:
    figures = visit.services.overviews.of_last(visit.caller, days)
    return visit.render(
        "overview.html", figures=figures, days=days, periods=PERIODS, duration=duration
    )


def duration(span: timedelta) -> str:
    seconds = span.total_seconds()
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    units = ((3 * 86_400, 86_400, "days"), (2 * 3600, 3600, "h"), (120, 60, "min"), (1, 1, "s"))
    amount, unit = next((seconds / size, name) for least, size, name in units if seconds >= least)
    return f"{round(amount, 1 if amount < 10 else None):g} {unit}"
