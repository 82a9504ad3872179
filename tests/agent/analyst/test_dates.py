import pytest

from tests.support.questioning import table_of, write_csv

HEADER = ["Ticket ID", "Subject", "Status", "Type", "Due by", "Created", "Resolved at", "Closed at"]
# How many tickets have that status and those months of 2025.
KINDS = [
    (1, "Closed", 1, 2, 3),
    (2, "Resolved", 1, 2, 0),
    (4, "Resolved", 2, 3, 0),
    (8, "Open", 2, 0, 0),
]
DATED = [
    ["My lamp came with a crack", status, "Fault", "2025-06-01"]
    + [f"2025-0{month}-10" if month else "" for month in months]
    for count, status, *months in KINDS
    for _ in range(count)
]
ROWS = [HEADER, *([number, *row] for number, row in enumerate(DATED, 1))]


@pytest.fixture(scope="module")
def ask(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dates")
    shared.add(write_csv(folder / "all.csv", ROWS), "all")
    shared.add(write_csv(folder / "created.csv", [row[:6] for row in ROWS]), "created")
    return lambda *questions, dataset="all": shared.ask(
        *questions, session=f"{dataset} {questions}"[:100], dataset=dataset
    )


@pytest.mark.parametrize(
    ("question", "count"),
    [
        ("How many tickets in February 2025?", 12),
        ("How many tickets were resolved in February 2025?", 3),
        ("How many did we solve in February 2025?", 3),
        ("How many tickets were resolved or closed in February 2025?", 3),
        ("How many tickets were closed in March 2025?", 1),
        ("In March 2025, how many tickets were resolved?", 4),
        ("How many tickets were due in June 2025?", 15),
        ("How many resolved tickets were created in January 2025?", 2),
        ("How many tickets from February 2025 are resolved?", 4),
        ("How many tickets created in January were resolved in February?", 3),
        ("How many tickets are resolved?", 6),
        ("Wie viele Tickets wurden im Februar 2025 gelöst?", 3),
    ],
)
def test_period_goes_by_the_date_of_what_is_said_to_have_happened(ask, question, count):
    assert f"\n{count} of 15" in f"\n{ask(question).text}"


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("Tickets resolved per month", [["2025-02", 3], ["2025-03", 4]]),
        ("When were most tickets resolved?", [["2025-03-10", 4], ["2025-02-10", 3]]),
        ("When was ticket 2 resolved?", [["2025-02-10", 1]]),
    ],
)
def test_breakdown_goes_by_it_too(ask, question, rows):
    assert table_of(ask(question)) == rows


def test_last_one_resolved_is_the_last_by_that_date(ask):
    assert table_of(ask("When was the last ticket resolved?"))[0][-1].startswith("2025-03-10")


@pytest.mark.parametrize(
    ("then", "count"), [("What about February?", 3), ("What about closed?", 1)]
)
def test_follow_up_keeps_the_date_or_the_period(ask, then, count):
    assert ask("How many were resolved in March?", then).text.startswith(f"{count} of 15")


def test_date_that_the_data_set_lacks_is_named_before_any_figure(ask):
    text = ask("How many tickets were resolved in February 2025?", dataset="created").text

    assert text.startswith("No column of dates says when a record was “resolved”")
