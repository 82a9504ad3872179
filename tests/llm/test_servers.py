"""Each provider's rules are met, under any host name and any model name."""

import asyncio
from datetime import timedelta
from email.utils import format_datetime

import pytest
from loguru import logger
from pydantic import BaseModel
from starlette.responses import JSONResponse, PlainTextResponse

from shopclerk.llm.endpoint import Endpoint
from shopclerk.llm.faults import Fault, ModelFailed
from shopclerk.llm.provider import Provider
from shopclerk.settings import Settings
from tests.llm import servers
from tests.llm.servers import KEY, REPLY, Server, error, events
from tests.support.serving import served

QUESTION = "Where is order 45231?"
WORKING = [
    servers.O4Mini,
    servers.Gpt56,
    servers.Gpt6,
    servers.ResponsesOnly,
    servers.Gemini,
    servers.GeminiSigningLate,
    servers.ThinkingDeepSeek,
    servers.OpenRouter,
    servers.Strict,
    servers.NoStreams,
    servers.OnlyStreams,
    servers.DashScope,
    servers.Qwen,
    servers.QwenInASmallContext,
]


class Verdict(BaseModel):
    unsupported: list[str]


class Refusing(Server):
    def __init__(self, response):
        super().__init__()
        self.refusal = lambda _: response


@pytest.fixture
def settings_for(outside_servers):
    return lambda server: {
        "openai_base_url": outside_servers.enter_context(served(server.app)) + "/v1",
        "openai_api_key": KEY,
        "openai_model": "any",
    }


@pytest.fixture
def shop_on(start, settings_for):
    return lambda server, **more: start(**settings_for(server), shortcuts=False, **more)


@pytest.fixture
def ask_for_verdict(settings_for, clock):
    async def ask(server):
        provider = Provider(Endpoint.choose(Settings(**settings_for(server))), 30, clock)
        try:
            return await provider.ask_for_json("Answer in JSON.", "Check this.", Verdict)
        finally:
            await provider.close()

    return lambda server: asyncio.run(ask(server))


@pytest.fixture
def waits(monkeypatch, clock):
    """The seconds that the provider sleeps, which pass on the shop's clock alone."""
    waits = []

    async def sleep(seconds):
        waits.append(seconds)
        clock.advance(seconds=seconds)

    monkeypatch.setattr("shopclerk.llm.provider.sleep", sleep)
    return waits


def health(shop):
    return shop.http.get("/health").json()["model"]


def with_tools(requests):
    return [body for body in requests if "tools" in body]


@pytest.mark.parametrize("kind", WORKING)
def test_turns_work_and_only_the_first_is_ever_refused(shop_on, kind):
    shop = shop_on(server := kind())

    def replies():
        chat = shop.chat()
        return [list(chat.stream(QUESTION))[-1][1]["reply"], chat.say(QUESTION)["reply"]]

    assert replies() == [REPLY, REPLY]
    refused = len(with_tools(server.refused))
    assert replies() == [REPLY, REPLY]
    assert len(with_tools(server.refused)) == refused
    assert health(shop)["status"] == "ok"


@pytest.mark.parametrize("kind", WORKING)
def test_json_mode_works(ask_for_verdict, kind):
    assert ask_for_verdict(kind()).unsupported == []


def test_reasoning_is_left_on_when_only_tools_forbid_it(ask_for_verdict):
    ask_for_verdict(server := servers.Gpt56())

    assert server.requests[-1].keys() >= {"response_format", "max_completion_tokens"}
    assert "reasoning_effort" not in server.requests[-1]


@pytest.mark.parametrize(
    "text",
    [
        '```json\n{"unsupported": ["A {b}."]}\n```',
        '```{"unsupported": ["A {b}."]}```',
        'Here it is:\n\n```JSON\n{\n  "unsupported": ["A {b}."]\n}\n```\nI hope that helps.',
        'Here it is:\r\n{"unsupported": ["A {b}."]}\r\n',
        '<think>\n{"unsupported": []}\n</think>\n```\n{"unsupported": ["A {b}."]}\n```',
        '{"unsupported": []}\nNo, wait.</think>{"unsupported": ["A {b}."]}',
    ],
)
def test_json_is_found_in_fences_and_after_thoughts(ask_for_verdict, text):
    server = Server()
    server.json_text = text

    assert ask_for_verdict(server).unsupported == ["A {b}."]


@pytest.mark.parametrize(
    "text",
    [
        "It is all supported.",
        'I cannot answer {"unsupported": []}',
        '{"unsupported": []}\n{"unsupported": ["All of it."]}',
        '[\n{"unsupported": []}\n]',
        '{"unsupported": "none"}',
        '<think>\n{"unsupported": []}\n',
    ],
)
def test_doubtful_json_is_no_answer(ask_for_verdict, waits, text):
    server = Server()
    server.json_text = text

    with pytest.raises(ModelFailed):
        ask_for_verdict(server)


def test_json_that_the_server_filed_as_reasoning_is_the_answer(ask_for_verdict):
    server = Server()
    server.message = lambda _: {"content": "", "reasoning_content": '{"unsupported": ["A."]}'}

    assert ask_for_verdict(server).unsupported == ["A."]


@pytest.mark.parametrize(
    ("response", "fault", "words"),
    [
        (error("'n' is not supported with this model."), Fault.REQUEST, "'n' is not supported"),
        (error("Unknown parameter for model any", param="seed"), Fault.REQUEST, "any [seed]"),
        (error("The model `any` does not exist.", 404), Fault.MODEL_NAME, "`any` does not exist"),
        (JSONResponse({"error": "model 'any' not found"}, 404), Fault.MODEL_NAME, "'any' not"),
        (PlainTextResponse("404 page not found", 404), Fault.REQUEST, "at /v1/chat/completions"),
        (JSONResponse([{"error": {"message": "API key not valid."}}], 400), Fault.KEY, "not valid"),
        (error(f"Wrong key: {KEY}.", 401), Fault.KEY, "Wrong key: [hidden]"),
        (error(f"Wrong key: {KEY[:8]}****{KEY[-4:]}.", 401), Fault.KEY, "Wrong key: [hidden]."),
        (error("Pay up.", 429, code="insufficient_quota"), Fault.BALANCE, "Pay up."),
        (error("Your input was flagged by moderation.", 403), Fault.FILTERED, "flagged"),
        (error("The maximum context length is 4096."), Fault.TOO_LONG, "is 4096"),
        (error("No such tier.", 200, code=400), Fault.REQUEST, "No such tier."),
        (error("Bad field: {'input': 'Check this.'}"), Fault.REQUEST, "Bad field: {…)"),
    ],
)
def test_failure_is_named_in_the_servers_own_words(ask_for_verdict, response, fault, words):
    with pytest.raises(ModelFailed) as failed:
        ask_for_verdict(Refusing(response))

    assert failed.value.fault is fault
    assert words in str(failed.value)


def test_servers_words_reach_the_log_but_not_the_public(shop_on):
    shop = shop_on(Refusing(error(f"Unknown field 'tier' for the model, with {KEY}")))
    logged = []
    logger.add(logged.append)

    answer = shop.chat().say(QUESTION)

    assert any("Unknown field 'tier' for the model, with [hidden]" in line for line in logged)
    assert health(shop)["cause"] == "the server refused the request"
    assert "tier" not in str(answer)


def test_adjustment_that_did_not_help_is_forgotten(shop_on):
    shop = shop_on(server := Server())
    server.next_responses.extend([error("I do not like the word temperature.")] * 2)

    assert shop.chat().say(QUESTION)["message"] == "fallback"
    assert shop.chat().say(QUESTION)["reply"] == REPLY
    assert with_tools(server.requests)[-1]["temperature"] == 0.3


@pytest.mark.parametrize(
    ("refusal", "status"),
    [
        (error("The response was filtered.", code="content_filter"), "ok"),
        (error("Content Exists Risk"), "ok"),
        (error("Nein."), "failing"),
        (PlainTextResponse("<h1>Blocked by the firewall</h1>", 403), "failing"),
    ],
)
def test_refused_messages_never_pause_the_model_for_others(shop_on, refusal, status):
    shop = shop_on(server := Server())
    server.next_responses.extend([refusal] * 6)

    assert {shop.chat().say(QUESTION)["message"] for _ in range(6)} == {"fallback"}
    assert health(shop)["status"] == status
    assert shop.chat().say(QUESTION)["reply"] == REPLY


def test_model_that_never_stops_thinking_shows_in_health(shop_on):
    server = servers.Qwen()
    server.needs = 100_000
    shop = shop_on(server)

    answers = [shop.chat().say(QUESTION) for _ in range(6)]

    assert not any("Is it lost" in each["reply"] for each in answers)
    assert [body["max_tokens"] for body in with_tools(server.requests)] == [1024] + [8192] * 6
    assert health(shop) == {"name": "any", "status": "failing", "cause": Fault.OUT_OF_TOKENS}


def test_model_that_says_nothing_after_its_thoughts_shows_in_health(shop_on, waits):
    server = Server()
    server.message = lambda _: {"content": "</think>"}
    shop = shop_on(server)

    assert shop.chat().say(QUESTION)["message"] == "fallback"
    assert health(shop)["cause"] == Fault.EMPTY


def test_failing_small_model_shows_in_health_until_it_answers(shop_on):
    shop = shop_on(server := Server())
    draft = f"/api/staff/conversations/{shop.chat().say(QUESTION)['conversation_id']}/draft"
    staff = {"Authorization": f"Bearer {shop.key('staff')}"}

    server.json_text = "I would rather not."
    shop.http.post(draft, headers=staff)
    assert health(shop)["cause"] == f"the small model: {Fault.NOT_JSON}"

    server.json_text = '{"reply": "Hello.", "facts": [], "unsupported": []}'
    shop.http.post(draft, headers=staff)
    assert health(shop)["status"] == "ok"


@pytest.mark.parametrize("form", ["seconds", "milliseconds", "date"])
def test_retry_waits_for_as_long_as_the_server_asks(shop_on, waits, clock, form):
    shop = shop_on(server := Server())
    headers = {
        "seconds": {"Retry-After": "20"},
        "milliseconds": {"Retry-After-Ms": "20000"},
        "date": {"Retry-After": format_datetime(clock() + timedelta(seconds=20))},
    }
    began = clock()
    server.next_responses.append(error("Slow down.", 429, headers[form]))

    assert shop.chat().say(QUESTION)["reply"] == REPLY
    assert clock() - began >= timedelta(seconds=19)
    assert sum(waits) <= 20


def test_wait_past_the_deadline_is_kept_without_making_customers_wait(shop_on, waits, clock):
    shop = shop_on(server := Server())
    server.next_responses.append(error("Slow down.", 429, {"Retry-After": "120"}))

    assert {shop.chat().say(QUESTION)["message"] for _ in range(2)} == {"fallback"}
    assert (len(with_tools(server.requests)), waits) == (1, [])

    clock.advance(seconds=120)
    assert shop.chat().say(QUESTION)["reply"] == REPLY


def test_error_inside_a_stream_is_retried(shop_on):
    shop = shop_on(server := Server())
    half = {"choices": [{"delta": {"content": "It is lo"}}]}
    server.next_responses.append(events([half, {"error": {"code": 502, "message": "Gone."}}]))

    assert list(shop.chat().stream(QUESTION))[-1][1]["reply"] == REPLY


def test_usage_that_every_chunk_repeats_is_counted_once(settings_for, clock):
    provider = Provider(Endpoint.choose(Settings(**settings_for(servers.Gemini()))), 30, clock)

    async def stream():
        def send(chat, keywords):
            return chat.ainvoke("Hello.", **keywords)

        answer = await provider.complete(send, provider.reply_model, stream=True)
        await provider.close()
        return answer

    assert asyncio.run(stream()).usage_metadata["output_tokens"] == 10
