"""The doctor passes a model only if a real turn would work on it."""

import pytest

from tests.llm import servers
from tests.llm.servers import KEY, Server, error
from tests.support.serving import served

SUBJECTS = ("Model", "Stream", "JSON", "Context")


@pytest.fixture
def doctor(shopclerk, monkeypatch):
    """Gives the exit status, the verdict on each of the model's checks, and all that was said."""

    def doctor(server):
        with served(server.app) as url:
            monkeypatch.setenv("OPENAI_BASE_URL", f"{url}/v1")
            monkeypatch.setenv("OPENAI_MODEL", "large")
            monkeypatch.setenv("OPENAI_API_KEY", KEY)
            monkeypatch.setenv("SHOPCLERK_SMALL_MODEL", "small")
            status, out, logged = shopclerk("doctor")
        assert KEY not in out + logged
        lines = [(line[6:16].strip(), line[:5].strip()) for line in out.splitlines()]
        return status, {s: verdict for s, verdict in lines if s in SUBJECTS}, " ".join(out.split())

    return doctor


def test_each_model_is_tried_as_it_is_used_and_adjustments_are_told(doctor):
    status, verdicts, said = doctor(server := servers.Gpt56())

    assert (status, verdicts) == (0, dict.fromkeys(SUBJECTS, "ok"))
    assert "reasoning_effort = none" in said
    assert {body["model"] for body in server.requests if "response_format" in body} == {"small"}
    results = [body for body in server.requests if body["messages"][-1]["role"] == "tool"]
    assert [(body["model"], body["stream"]) for body in results] == [
        ("large", False),
        ("large", True),
    ]


def test_vllm_without_its_tool_flags_fails_in_its_own_words(doctor):
    status, verdicts, said = doctor(servers.VllmWithoutToolFlags())

    assert (status, verdicts) == (1, {"Model": "FAIL", "JSON": "ok", "Context": "ok"})
    assert servers.VllmWithoutToolFlags.WORDS in said


def test_tool_call_that_comes_as_text_fails(doctor):
    status, verdicts, said = doctor(servers.ToolCallsAsText())

    assert (status, verdicts["Model"]) == (1, "FAIL")
    assert "It wrote: “<tool_call>" in said


@pytest.mark.parametrize(
    ("subject", "is_refused"),
    [
        ("Model", lambda body: body["messages"][-1]["role"] == "tool"),
        ("Stream", lambda body: body["stream"]),
        ("JSON", lambda body: body["model"] == "small"),
    ],
)
def test_each_part_can_fail_alone(doctor, subject, is_refused):
    server = Server()
    server.refusal = lambda body: error(f"Not for {KEY} today") if is_refused(body) else None

    status, verdicts, said = doctor(server)

    assert (status, [each for each in verdicts if verdicts[each] != "ok"]) == (1, [subject])
    assert "HTTP 400: Not for [hidden] today" in said


def test_context_that_is_cut_short_in_silence_fails(doctor):
    status, verdicts, said = doctor(servers.OllamaOnASmallCard())

    assert (status, verdicts["Context"]) == (1, "FAIL")
    assert "large read only 4,096" in said
    assert "small read only 4,096" in said
    assert "OLLAMA_CONTEXT_LENGTH" in said


def test_context_is_not_judged_without_a_count_of_tokens(doctor):
    server = Server()
    server.usage = lambda _: None

    status, verdicts, _ = doctor(server)

    assert (status, verdicts["Context"]) == (0, "note")
