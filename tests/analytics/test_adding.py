import json

import duckdb
import pytest
from openpyxl import Workbook

from shopclerk.models.errors import BadInput
from tests.support.questioning import DANA, HEADER, ROWS, write_csv

ACCENTED = [HEADER, *([f"Größe, café; {row[0]}\nzweite Zeile", *row[1:]] for row in ROWS)]


def as_workbook(file):
    book = Workbook()
    book.active.append(["Notes on this export"])
    sheet = book.create_sheet("Tickets")
    for row in [["Support tickets"], [], *ACCENTED]:
        sheet.append([int(cell) if cell.isdigit() else cell for cell in row])
    book.save(file)


def as_json_lines(file):
    records = (dict(zip(HEADER, row, strict=True)) for row in ACCENTED[1:])
    file.write_text("\n".join(map(json.dumps, records)))


def as_parquet(file):
    source = write_csv(file.with_name("source.csv"), ACCENTED)
    with duckdb.connect() as connection:
        connection.read_csv(str(source)).write_parquet(str(file))


def test_every_way_of_saving_an_export_gives_the_same_table(shop, tmp_path):
    padded = [["Export of March"], [], *ACCENTED[:5], [""] * 10, HEADER, *ACCENTED[5:]]
    ways = {
        "semicolons.csv": lambda file: write_csv(file, ACCENTED, "cp1252", delimiter=";"),
        "wide.txt": lambda file: write_csv(file, ACCENTED, "utf-16", delimiter="\t"),
        "padded [1].csv": lambda file: write_csv(file, padded, "utf-8-sig"),
        "book.xlsx": as_workbook,
        "lines [1].jsonl": as_json_lines,
        "typed.parquet": as_parquet,
    }
    clean = shop.add(write_csv(tmp_path / "clean.csv", ACCENTED))
    expected = shop.rows("FROM tickets")

    for name, save in ways.items():
        save(tmp_path / name)
        assert shop.add(tmp_path / name).columns == clean.columns, name
        assert shop.rows("FROM tickets") == expected, name


def test_priorities_are_lowered_and_tags_joined(helpdesk):
    assert helpdesk.rows("SELECT DISTINCT priority, tags_all FROM tickets ORDER BY ALL") == [
        ["high", "Money, Angry"],
        ["high", None],
        ["low", "Bug, Angry"],
        ["low", "Money"],
        ["medium", "Angry"],
    ]


def test_a_label_in_two_letter_cases_is_one_label(shop, tmp_path):
    rows = [["text", "queue"], *(["Please help me", q] for q in ("Billing", "billing ", "Billing"))]
    shop.add(write_csv(tmp_path / "cases.csv", rows))

    assert shop.use("list_categories", with_counts=True).counts == {"Billing": 3}


@pytest.mark.parametrize(
    ("header", "roles"),
    [
        (
            ["Id", "Subject", "Requester", "Group", "Ticket type", "Tags", "Created at"],
            {"message": "Subject", "category": "Group", "intent": "Ticket type"},
        ),
        (
            ["Ticket ID", "Description", "Agent", "Group", "Type", "Tags", "Created time"],
            {"message": "Description", "category": "Group", "intent": "Type"},
        ),
        (
            ["Nr", "Beschreibung", "Bearbeiter", "Abteilung", "Anliegen", "Schlagworte", "Datum"],
            {"message": "Beschreibung", "category": "Abteilung", "intent": "Anliegen"},
        ),
        (["a", "b", "Assignee", "d", "Status", "Tags", "g"], {"message": "b"}),
    ],
    ids=["Zendesk", "Freshdesk", "German", "nameless"],
)
def test_columns_are_recognised_by_name_or_else_by_content(shop, tmp_path, header, roles):
    rows = [
        [n, f"The lamp from order {n} came with a crack", "Kim", f"Team {n % 3}", "Task", "a b"]
        for n in range(9)
    ]
    dated = [[*row, "2025-03-01 09:00"] for row in rows]

    added = shop.add(write_csv(tmp_path / "export.csv", [header, *dated]))

    assert added.roles.model_dump(exclude_none=True) == roles | {"time": header[-1]}
    assert added.column("tags_all").counts == {"a": 9, "b": 9}


@pytest.mark.parametrize(
    ("header", "roles"),
    [
        (["Internal comment", "Email", "Customer type", "Resolved at"], {}),
        (["Agent notes", "Product group", "Ticket", "Date of purchase"], {}),
        (["Error message", "Team lead", "Refund reason", "Due date"], {}),
        (
            ["Ticket Description", "Issue Category", "Type of issue", "Created on (UTC)"],
            ["message", "category", "intent", "time"],
        ),
    ],
)
def test_heading_that_only_resembles_a_known_one_gets_no_role(shop, tmp_path, header, roles):
    rows = [
        [f"The lamp from order {n} came cracked", f"a{n}", f"b{n}", "2025-03-01"] for n in "123"
    ]

    added = shop.add(write_csv(tmp_path / "export.csv", [header, *rows]))

    assert added.roles.model_dump(exclude_none=True) == dict(zip(roles, header, strict=False))


def test_column_that_shows_the_order_of_day_and_month_settles_it_for_the_others(shop, tmp_path):
    shop.add(write_csv(tmp_path / "a.csv", [["created", "solved"], ["01/02/2025", "13/02/2025"]]))

    assert shop.rows("SELECT month(created) FROM tickets") == [[2]]


@pytest.mark.parametrize("written", ["45717.375", "1740819600", "1740819600000"])
def test_time_that_was_saved_as_a_number_is_a_time_where_the_heading_says_so(
    shop, tmp_path, written
):
    header = ["Created", "Solved at", "Resolution time"]
    shop.add(write_csv(tmp_path / "a.csv", [header, [written] * 3]))

    assert shop.rows("FROM tickets") == [[*["2025-03-01 09:00:00"] * 2, float(written)]]


def test_keyword_finds_words_that_a_no_break_space_joins(shop, tmp_path):
    shop.add(write_csv(tmp_path / "a.csv", [["message", "paid"], ["My gift\xa0card", "1\xa0200"]]))

    assert shop.use("count_records", keyword="gift card").count == 1
    assert shop.rows("SELECT paid FROM tickets") == [[1200]]


def test_nested_json_becomes_columns(shop, tmp_path):
    ticket = {"description": "It broke", "via": {"channel": "web"}, "tags": ["vip", "big order"]}
    (tmp_path / "zendesk.json").write_text(json.dumps(ticket))
    shop.add(tmp_path / "zendesk.json")

    assert shop.rows("SELECT via_channel, tags_all FROM tickets") == [["web", "vip, big order"]]


def test_a_named_column_overrides_the_guess(shop):
    assert shop.add(category="priority").roles.category == "Priority"
    with pytest.raises(BadInput, match=r"--intent: there is no column 'kind'.*message, answer"):
        shop.add(intent="kind")


def test_ids_stay_text_and_decimal_commas_become_numbers(shop, tmp_path):
    rows = [["order", "name", "amount"], ["00123", "NA", "1,50"], ["456", "null", "12"]]
    shop.add(write_csv(tmp_path / "ids.csv", rows, delimiter=";"))

    assert shop.rows("FROM tickets") == [["00123", "NA", 1.5], ["456", "null", 12.0]]


def test_amounts_are_read_as_people_write_them_or_the_odd_one_is_named(shop, tmp_path):
    rows = [["paid", "days"], ["$1,234.50", "1"], ["n/a", "2"], ["7", "3"], ["0.5", "about 4"]]

    added = shop.add(write_csv(tmp_path / "amounts.csv", [*rows, ["Total", "10"]]))

    assert shop.rows("SELECT paid FROM tickets") == [[1234.5], [None], [7.0], [0.5]]
    assert added.notes == ("days is kept as text, because of values such as 'about 4'.",)


def test_dates_that_read_both_ways_are_not_guessed(shop, tmp_path):
    file = write_csv(tmp_path / "dates.csv", [["text", "date"], ["Hello", "01/02/2025"]])

    assert "--dates dmy" in shop.add(file).notes[0]
    assert shop.rows("SELECT date FROM tickets") == [["01/02/2025"]]
    shop.add(file, dates="dmy")
    assert shop.rows("SELECT date FROM tickets") == [["2025-02-01 00:00:00"]]


@pytest.mark.parametrize(
    ("written", "cause"),
    [("01/02/2025", "--dates dmy"), ("soon", "does not hold times"), ("7", "")],
)
def test_column_that_is_named_for_the_time_must_hold_times(shop, tmp_path, written, cause):
    file = write_csv(tmp_path / "dates.csv", [["text", "came"], ["Hello", written]])

    with pytest.raises(BadInput, match=f"--time: came .*{cause}"):
        shop.add(file, time="came")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.csv", "", "is empty"),
        ("header.csv", "a,b,c\n", "no rows below the header"),
        ("ragged.csv", "a,b\n1,2\n3,4\n5,6,7\n", "Row 4 has more cells"),
        ("quote.csv", 'a,b\n1,2\n"3,4\n', "quotation mark"),
        ("fake.parquet", "not parquet", "damaged or of another kind"),
        ("broken.jsonl", '{"a": 1}\n{"a":', "damaged or of another kind"),
        ("notes.pdf", "%PDF", "Save it as one of"),
    ],
)
def test_a_bad_file_names_its_fault_and_leaves_the_old_data_set(
    helpdesk, tmp_path, name, content, cause
):
    (tmp_path / name).write_text(content)

    with pytest.raises(BadInput, match=f"{name}: .*{cause}"):
        helpdesk.add(tmp_path / name)

    assert helpdesk.use("count_records").total == len(ROWS)


@pytest.mark.parametrize("name", ["live", "../outside", ".hidden", "a b"])
def test_a_name_that_is_taken_or_is_a_path_is_refused(shop, name):
    with pytest.raises(BadInput, match="--name"):
        shop.add(name=name)


def test_the_default_is_the_one_added_last_and_else_live(shop):
    def default():
        return shop.use("count_records").dataset

    assert default() == "live"
    shop.add(name="first")
    shop.add(name="Second")
    shop.use("count_records", dataset="live")
    assert default() == "second"
    shop.application.services.datasets.remove(DANA, "second")
    assert default() == "first"
    with pytest.raises(BadInput, match=r"no data set 'second'\. Use: first, live"):
        shop.use("count_records", dataset="second")
