"""Whatever is sent, the answer is never a 500."""

import json

import hypothesis
import pytest
import requests
import schemathesis
from fastapi.dependencies.utils import get_flat_params
from hypothesis import HealthCheck, Phase, strategies
from schemathesis import GenerationMode

from shopclerk.models.caller import Caller
from shopclerk.models.metrics import Measure, MetricSeries
from tests.support.small_shop import TOOLS as DEFINITIONS
from tests.support.who_may import API, DESK_PAGES, TOOLS

EXAMPLES = 8
AWKWARD = ["a\x00b", "9" * 30, "0001-01-01T00:00:00+23:59"]
AWKWARD_IN_JSON = [*AWKWARD, 10**30, "[" * 5000]


def errors_of(shop):
    """Also counts what fails after a stream has begun, or inside a tool."""
    totals = shop.application.services.meter.read(Caller.staff("test")).totals
    return [
        source for source in ("http", "tool") if MetricSeries(Measure.ERRORS, (source,)) in totals
    ]


@pytest.fixture
def client():
    with requests.Session() as client:
        client.trust_env = False  # Looking for a proxy takes longer than most requests.
        yield client


def test_schemathesis_finds_no_500(walk, client):
    schema = schemathesis.openapi.from_url(f"{walk.shop.url}/openapi.json", timeout=60)
    failures = []

    for found in schema.get_all_operations():
        operation = found.ok()
        cases = strategies.one_of(
            operation.as_strategy(generation_mode=mode) for mode in GenerationMode
        )

        @hypothesis.settings(
            max_examples=EXAMPLES,
            derandomize=True,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @hypothesis.given(cases, strategies.booleans())
        def send(case, names_real_records):
            if names_real_records:
                case.path_parameters = {name: walk.ids[name] for name in case.path_parameters}
                case.query.pop("user_id", None)
            case.headers.pop("Authorization", None)
            for who in ("guest", "owner", "staff key"):
                request = case.as_transport_kwargs(headers=walk.callers[who])
                client.cookies.clear()
                with client.request(**request, stream=True, timeout=60) as response:
                    if response.status_code >= 500:
                        failures.append((who, case.as_curl_command()))

        send()
        if operation.method == "delete":
            walk.renew()

    assert failures == []
    assert errors_of(walk.shop) == []


def fields_of(route, request):
    """Each field that the route declares or that its example has, with where it is sent."""
    declared = {
        ({"path": "ids", "query": "params"}.get(field.field_info.in_.value), field.alias)
        for field in get_flat_params(route.dependant)
    }
    if route.path.startswith("/staff"):
        declared |= {("data", field.alias) for field in route.dependant.body_params}
    given = {(place, name) for place, fields in request.items() for name in fields}
    return sorted((place, name) for place, name in declared | given if place not in (None, "files"))


def test_no_field_of_a_route_or_form_crashes_on_what_a_database_cannot_hold(walk):
    failures = []

    for name, (allowed, request) in (API | DESK_PAGES).items():
        who = next((each for each in ("desk admin", "staff key") if each in allowed), "guest")
        for place, field in [] if "/mcp" in name else fields_of(walk.routes[name], request):
            for value in AWKWARD_IN_JSON if place == "json" else AWKWARD:
                changed = request | {place: request.get(place, {}) | {field: value}}
                if walk.request(who, name, **changed).status_code >= 500:
                    failures.append((name, field, json.dumps(value)[:40]))

    assert failures == []
    assert errors_of(walk.shop) == []


def test_no_argument_of_a_tool_crashes_on_what_a_database_cannot_hold(walk):
    failures = []

    for tool, (allowed, arguments) in TOOLS.items():
        who = "staff key" if "staff key" in allowed else "owner"
        for field in [*DEFINITIONS[tool].signature.parameters, *arguments.keys() & {"user_id"}]:
            for value in AWKWARD_IN_JSON:
                # The SDK keeps the cause of a crash to itself.
                if walk.call(who, tool, arguments | {field: value}).endswith(f"tool {tool}"):
                    failures.append((tool, field, json.dumps(value)[:40]))

    assert failures == []
    assert errors_of(walk.shop) == []
