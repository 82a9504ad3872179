import asyncio
import json

import pytest
from mcp import Client

from shopclerk.mcp_server import build_mcp_server
from shopclerk.models.caller import Caller, Role
from shopclerk.models.errors import BadInput, Forbidden
from shopclerk.tools.analyst import ANALYST_TOOLS
from tests.support.questioning import Questioning, write_csv
from tests.support.serving import eventually


def test_filters_ignore_case_and_give_a_share(helpdesk):
    found = helpdesk.use("count_records", category="refund", intent="Get Refund", keyword="MONEY")

    assert (found.count, found.total, found.pct, found.dataset) == (5, 20, 25.0, "help")
    assert helpdesk.use("count_records", keyword="%").count == 0
    assert helpdesk.use("list_intents", category="Refund", with_counts=True).counts == {
        "get_refund": 5,
        "track_refund": 3,
    }


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ({"category": "refunds"}, "nearest are: REFUND"),
        ({"intent": "refund"}, "REFUND is a category. The nearest are: get_refund, track_refund"),
        ({"category": "app", "intent": "get_refund"}, "That has: report_bug"),
    ],
)
def test_a_wrong_name_gets_the_nearest_and_never_a_zero(helpdesk, arguments, advice):
    with pytest.raises(BadInput, match=advice):
        helpdesk.use("count_records", **arguments)


def test_samples_repeat_spread_across_intents_and_go_on(helpdesk):
    first = helpdesk.use("filter_records", limit=5).records
    rest = helpdesk.use("filter_records", limit=50, offset=5).records

    assert len({record.intent for record in first}) == 5
    assert helpdesk.use("filter_records", limit=5).records == first
    assert len({*first, *rest}) == 20


def test_a_summary_has_counts_and_a_message_of_each_intent(helpdesk):
    summary = helpdesk.use("summarize_category", category="refund", sample_size=2)

    assert (summary.count, summary.intents) == (8, {"get_refund": 5, "track_refund": 3})
    assert {sample.intent for sample in summary.samples} == set(summary.intents)


def test_the_schema_has_types_nulls_examples_and_a_recipe_for_tags(helpdesk):
    schema = helpdesk.use("get_schema")
    columns = {column.name: column for column in schema.columns}

    assert (columns["hours"].type, columns["created"].type) == ("BIGINT", "TIMESTAMP")
    assert (columns["tags_all"].nulls, columns["language"].examples) == (4, ("en", "de"))
    recipe = schema.notes[2].partition(" with ")[2].partition(", and filter")[0]
    assert sorted(helpdesk.rows(recipe)) == [["Angry", 13], ["Bug", 2], ["Money", 8]]


def test_the_tools_are_for_staff_only_and_describe_every_parameter(shop):
    for tool in ANALYST_TOOLS:
        assert all(field.description for field in tool.arguments.model_fields.values())
        for caller in (Caller.customer("ann"), Caller(role=Role.SHOP, name="shop:backend")):
            with pytest.raises(Forbidden):
                shop.use(tool.name, caller)


def test_an_mcp_client_gets_the_same_results_and_refusals(helpdesk):
    async def use(*calls):
        server = build_mcp_server(helpdesk.application.services, Caller.staff("desktop"))
        async with Client(server) as client:
            return [await client.call_tool(*each) for each in calls]

    count, query, wrong = asyncio.run(
        use(
            ("count_records", {"intent": "get_refund", "dataset": "help"}),
            ("query_tickets", {"sql": "SELECT count(*) AS n, 'a' AS b FROM tickets"}),
            ("list_intents", {"category": "refunds"}),
        )
    )

    assert count.structured_content.items() >= {"count": 5, "total": 20, "pct": 25.0}.items()
    assert query.structured_content == {
        "dataset": "help",
        "columns": ["n", "b"],
        "rows": [[20, "a"]],
        "truncated": False,
    }
    assert (wrong.is_error, "REFUND" in wrong.content[0].text) == (True, True)


def test_sql_can_only_read_the_one_table(helpdesk, tmp_path):
    private = write_csv(tmp_path / "private.csv", [["word"], ["unseen"]])
    for sql in [
        "DELETE FROM tickets",
        "SELECT 1; SELECT 2",
        "WITH i AS (INSERT INTO tickets FROM tickets RETURNING *) SELECT count(*) FROM i",
        f"FROM read_csv('{private}')",
        f"FROM '{private}'",
        f"WITH \"{private}\" AS (FROM '{private}') FROM '{private}'",
        f"COPY tickets TO '{tmp_path}/copy.csv'",
        f"ATTACH '{tmp_path}/other.duckdb'",
        "SET enable_external_access = true",
        "FROM duckdb_settings()",
        "FROM query('SELECT 1')",
        "PRAGMA database_list",
        "-- nothing",
    ]:
        with pytest.raises(BadInput) as refusal:
            helpdesk.rows(sql)
        assert "unseen" not in str(refusal.value)

    assert helpdesk.rows("SELECT count(*) FROM tickets WHERE message != 'DROP it; DELETE';") == [
        [20]
    ]
    assert not list(tmp_path.glob("copy*")) + list(tmp_path.glob("other*"))


def test_a_mistake_in_sql_comes_back_with_a_hint_and_every_query_is_logged(helpdesk):
    helpdesk.rows("SELECT 1")
    with pytest.raises(BadInput, match=r"categry.*category"):
        helpdesk.rows("SELECT categry FROM tickets")

    lines = (helpdesk.application.home / "logs" / "audit.jsonl").read_text().splitlines()
    assert [(e["caller"], e["sql"], e["outcome"]) for e in map(json.loads, lines)] == [
        ("analyst:dana", "SELECT 1", "answered"),
        ("analyst:dana", "SELECT categry FROM tickets", "refused"),
    ]


def test_results_are_cut_at_500_rows_and_by_size(helpdesk):
    def size(sql):
        result = helpdesk.use("query_tickets", sql=sql)
        return len(result.rows), result.truncated

    assert size("FROM range(500)") == (500, False)
    assert size("FROM range(10000000000)") == (500, True)
    assert size("SELECT repeat('x', 3000) FROM range(100)") == (19, True)
    assert size("SELECT repeat('x', 100000)") == (1, True)


def test_any_type_of_value_comes_back_as_json(helpdesk):
    sql = "SELECT 1.5, 'nan'::DOUBLE, [1], DATE '2025-01-02', TIMESTAMPTZ '2025-01-02', 1 a, 2 a"

    [row] = helpdesk.rows(sql)

    assert row == [1.5, None, "[1]", "2025-01-02", "2025-01-02 00:00:00", 1, 2]


def test_a_query_that_runs_on_is_stopped_and_the_next_one_works(open_shop):
    shop = Questioning(open_shop(query_timeout=2).application)

    with pytest.raises(BadInput, match="may take 2 seconds"):
        shop.rows("SELECT sum(hash(range)) FROM range(1000000000000)")

    assert shop.rows("SELECT 1") == [[1]]


def test_one_huge_value_cannot_take_the_machines_memory(helpdesk):
    with pytest.raises(BadInput, match="too much memory"):
        helpdesk.rows("SELECT length(repeat('x', 3000000000))")


def test_search_crosses_languages_and_finds_nothing_off_topic(helpdesk):
    def intents(query, **arguments):
        found = helpdesk.use("search_tickets", query=query, **arguments)
        return [passage.intent for passage in found.passages]

    assert intents("Die Anwendung stürzt ab", k=2) == ["report_bug"] * 2
    assert intents("please cancel my order", k=1) == ["cancel_order"]
    assert intents("how to bake sourdough bread") == []


@pytest.fixture
def long_export(shop, tmp_path):
    shop.add(
        write_csv(tmp_path / "long.csv", [["text"], *([f"Lost parcel {n}"] for n in range(200))])
    )
    return shop


def test_a_first_search_says_that_it_is_indexing_and_later_gives_at_most_twenty(long_export):
    def search():
        return long_export.use("search_tickets", query="lost parcel", k=50)

    first = search()

    assert (first.status, first.passages, "Still indexing" in first.note) == ("indexing", (), True)
    eventually(lambda: search().status == "ready")
    assert len(search().passages) == 20


def test_an_interrupted_index_goes_on_where_it_stopped(long_export):
    def interrupt(share):
        if share > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        long_export.index(on_progress=interrupt)
    [file] = long_export.application.home.glob("datasets/help/*.vectors")
    file.write_bytes(file.read_bytes()[:-10])
    shares = []
    long_export.index(on_progress=shares.append)

    assert (shares[0], shares[-1]) == (pytest.approx(127 / 200), 1)
    [hit] = long_export.use("search_tickets", query="Lost parcel 199", k=1).passages
    assert hit.text == "Lost parcel 199"


@pytest.mark.parametrize(
    ("query", "middle"),
    [
        ("zebrawood", "The zebrawood was split."),
        ("XK-4471 gaskets", "One XK-4471 gasket is loose."),
        ("拉链坏了", "外套的拉链坏了。"),
        ("my dog was poisoned", "Our puppy ate the pellets and the vet says they were toxic. " * 7),
    ],
)
def test_search_finds_words_and_meaning_in_the_middle_of_a_long_ticket(
    shop, tmp_path, query, middle
):
    around = "I am writing again about the invoice for my last order, which never came. " * 20
    rows = [["text"], [around], [f"{around}{middle} {around}"], ["Where is my parcel?"]]
    shop.add(write_csv(tmp_path / "long.csv", rows))

    assert len(shop.use("search_tickets", query=query).passages) == 1


def test_a_hit_shows_the_words_that_were_found(shop, tmp_path):
    shop.add(write_csv(tmp_path / "long.csv", [["text"], ["Hello again. " * 90 + "It is oak."]]))

    [hit] = shop.use("search_tickets", query="oak").passages

    assert hit.text.endswith("It is oak.")
