import asyncio
import json
import subprocess
import sys
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitResult

from shopclerk.tools import AGENT_TOOLS
from tests.support.shops import bearer, token_for

TRANSPORTS = [
    ("http", "auto"),
    ("http", "legacy"),
    ("sse", "legacy"),
    pytest.param("stdio", "auto", marks=pytest.mark.faults),
    pytest.param("stdio", "legacy", marks=pytest.mark.faults),
]
CANCEL = ("cancel_order", {"order_id": "45298"})


@asynccontextmanager
async def connect(shop, transport="http", token=None, **options):
    headers = bearer(token) if token else {}
    async with httpx2.AsyncClient(headers=headers, timeout=60) as http:
        if transport == "http":
            server = streamable_http_client(f"{shop.url}/mcp", http_client=http)
        elif transport == "sse":
            server = sse_client(f"{shop.url}/mcp/sse", headers=headers)
        else:
            server = StdioServerParameters(
                command=sys.executable,
                args=["-m", "shopclerk", "mcp", "--demo"],
                env={
                    "SHOPCLERK_HOME": str(shop.application.settings.home),
                    "SHOPCLERK_CACHE": str(shop.application.settings.cache),
                    **shop.environment,
                },
            )
        async with Client(server, **options) as client:
            yield client


def calling(shop, *calls, **options):
    async def run():
        async with connect(shop, **options) as client:
            return [await client.call_tool(*call) for call in calls]

    return asyncio.run(run())


def listing(shop, **options):
    async def run():
        async with connect(shop, **options) as client:
            return {tool.name: tool for tool in (await client.list_tools()).tools}

    return asyncio.run(run())


def person(action, asked, **content):
    async def answer(_context, question):
        asked.append(question.message)
        return ElicitResult(action=action, content=content or None)

    return answer


@pytest.mark.parametrize(("transport", "mode"), TRANSPORTS)
def test_tools_answer_on_every_transport(demo, transport, mode):
    order, found, missing = calling(
        demo,
        ("query_order_status", {"order_id": "#45231"}),
        ("search_knowledge_base", {"query": "Who pays for return shipping?", "k": 1}),
        ("query_order_status", {"order_id": "99999"}),
        transport=transport,
        mode=mode,
    )

    assert order.structured_content["shipments"][0]["tracking_number"] == "ZX991245US"
    assert found.structured_content["passages"][0]["source"] == "returns.md"
    assert missing.is_error
    assert "not found" in missing.content[0].text


def test_every_look_up_tool_works_for_staff(demo):
    alex = {"user_id": "alex.chen@example.com"}

    results = calling(
        demo,
        ("query_logistics", {"tracking_number": "SF1234567890"}),
        ("query_complaint", alex),
        ("list_orders", alex),
        ("get_customer_details", alex),
        ("get_product", {"name": "rain jaket"}),
        ("check_refund_eligibility", {"order_id": "45107"}),
        ("list_tickets", {"status": "open"}),
    )

    parcel, tickets, orders, customer, product, eligibility, queue = (
        r.structured_content for r in results
    )
    assert (parcel["order_id"], customer["id"], product["id"]) == (
        "ORD-20240623-001",
        "U10086",
        "jacket",
    )
    assert (len(tickets["tickets"]), len(orders["orders"]), len(queue["tickets"])) == (2, 6, 1)
    assert eligibility["eligible"]


def test_tools_are_typed_annotated_and_described(demo):
    tools = listing(demo)

    assert {tool.name for tool in AGENT_TOOLS} < tools.keys()
    for tool in tools.values():
        assert tool.output_schema["properties"]
        assert tool.annotations.open_world_hint is False
        assert all(each.get("description") for each in tool.input_schema["properties"].values())
    assert tools["list_orders"].annotations.read_only_hint
    assert not tools["cancel_order"].annotations.read_only_hint


@pytest.mark.parametrize("transport", ["http", "sse"])
def test_customer_sees_and_reaches_only_what_is_theirs(demo, transport):
    maya = {"token": token_for("U10010"), "transport": transport}

    results = calling(
        demo,
        ("query_order_status", {"order_id": "45231"}),
        ("list_orders", {"user_id": "U10086"}),
        ("update_order_status", {"order_id": "45277", "status": "delivered"}),
        ("list_tickets", {}),
        **maya,
    )

    assert all(result.is_error for result in results)
    assert "list_tickets" not in listing(demo, **maya)


def test_customers_own_token_confirms_and_a_key_cannot(demo):
    alex = token_for("U10086")
    [proposal] = calling(demo, CANCEL, token=alex)
    confirm = ("confirm_action", {"action_id": proposal.structured_content["action_id"]})

    for token in (None, demo.key("staff"), demo.key("shop"), token_for("U10010")):
        assert calling(demo, confirm, token=token)[0].is_error
    assert demo.order("45298")["status"] == "pending"

    first, second = calling(demo, confirm, confirm, token=alex)
    assert first.structured_content == second.structured_content
    assert demo.order("45298")["status"] == "cancelled"


def test_staff_credential_alone_changes_nothing_and_sends_nothing(demo):
    results = calling(
        demo,
        CANCEL,
        ("update_order_status", {"order_id": "45231", "status": "delivered"}),
        ("send_notification", {"user_id": "U10086", "message": "Hello"}),
    )

    assert [result.structured_content["status"] for result in results] == ["proposed"] * 3
    assert [demo.order(id_)["status"] for id_ in ("45298", "45231")] == ["pending", "shipped"]
    assert (
        demo.http.get("/api/staff/outbox", headers=bearer(demo.key("staff"))).json()["deliveries"]
        == []
    )


@pytest.mark.parametrize(
    ("transport", "mode"), [each for each in TRANSPORTS if each != ("http", "legacy")]
)
def test_person_confirms_by_elicitation(demo, transport, mode):
    asked = []

    [result] = calling(
        demo,
        CANCEL,
        transport=transport,
        mode=mode,
        elicitation_callback=person("accept", asked, confirm=True),
    )

    assert asked == [result.structured_content["summary"]]
    assert demo.order("45298")["status"] == "cancelled"


def test_older_client_over_stateless_http_is_left_with_the_proposal(demo):
    [result] = calling(
        demo, CANCEL, mode="legacy", elicitation_callback=person("accept", [], confirm=True)
    )

    assert result.structured_content["status"] == "proposed"


@pytest.mark.parametrize(
    ("action", "content", "status"),
    [
        ("decline", {}, "declined"),
        ("accept", {"confirm": False}, "declined"),
        ("cancel", {}, "proposed"),
    ],
)
def test_anything_short_of_a_yes_confirms_nothing(demo, action, content, status):
    [result] = calling(demo, CANCEL, elicitation_callback=person(action, [], **content))

    assert result.structured_content["status"] == status


def test_refusal_is_a_tool_error_that_names_the_rule(demo):
    [result] = calling(demo, ("cancel_order", {"order_id": "45231"}))

    assert result.is_error
    assert "rule: cancel_when" in result.content[0].text


@pytest.mark.parametrize(
    ("method", "path"), [("POST", "/mcp"), ("GET", "/mcp/sse"), ("POST", "/mcp/messages")]
)
def test_real_shop_wants_a_credential_and_a_known_host_and_origin(start, method, path):
    shop = start(demo=False, allowed_hosts="help.shop.example")
    key = bearer(shop.key("staff"))

    def status(headers):
        with shop.http.stream(method, path, headers=headers, json={}) as response:
            return response.status_code

    assert status({}) == 401
    assert status(key | {"Origin": "https://other.example"}) == 403
    assert status(key | {"Host": "other.example"}) == 421
    assert status(key | {"Host": "help.shop.example"}) in (200, 400)


def test_example_client_runs(demo, pytestconfig):
    example = pytestconfig.rootpath / "examples" / "mcp_client.py"

    output = subprocess.check_output([sys.executable, example, f"{demo.url}/mcp"], text=True)

    assert "ZX991245US" in output


def test_shipped_config_points_at_the_demo(pytestconfig):
    config = json.loads((pytestconfig.rootpath / ".mcp.json").read_text())
    printed = subprocess.check_output(
        [
            sys.executable,
            "-m",
            "shopclerk",
            "mcp-config",
            "claude-code",
            "--demo",
            "--transport",
            "http",
        ]
    )

    assert config == json.loads(printed)
