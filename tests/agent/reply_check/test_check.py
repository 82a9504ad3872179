import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

PIECES = [
    *("It has shipped", "I have refunded it", "ZX991245US", "ZX000111US", "March 20", "$179.00"),
    *("20", "März", "not", "if", "已发货", "<tool", "{", "```", "²", "٣", "\u200b", "9" * 30, "%"),
    *(".", ". ", "!", "? ", "。", "\n", " ", ", ", "|", "-", ":", "/", "days", "x" * 800),
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=14).map("".join)
RUNS = ["9", "1,", "1.", "1 ", "1-", "a-", "a.", "a@", "$1", "٣", "²", "ﷺ", " ", ". ", "<", "一"]
RUNS += ["one ", "i have ", "habe ", "refund ", "已", "45231 ", "not shipped ", "no was refunded "]
RUNS += ["#", "¤", "-", "x", "退款", "$1 ", "lamp 45231 shipped, "]


@settings(max_examples=60, deadline=None, database=None)
@given(text=TEXTS)
def test_no_text_in_a_message_or_a_reply_hides_an_invention(talk, text):
    assert talk(text).about("45231").problem(f"{text}\nThe number is QQ7305518US.")


def test_more_text_than_can_be_checked_is_stopped(talk):
    assert talk().problem("Hello there. " * 700) == "too much text"


@pytest.mark.parametrize(
    "reply", ["<｜DSML｜tool_calls>", "One moment.\n{'name': 'list_orders'}", "<tool_call>"]
)
def test_tool_call_written_as_text_is_stopped(talk, reply):
    assert talk().problem(reply) == "a tool call written as text"


@pytest.mark.parametrize("run", RUNS)
def test_long_runs_in_a_message_or_a_reply_let_no_invention_through(talk, run):
    flood = (run * 8000)[:8000]
    flooded = talk(flood).using("list_orders")

    for padding in (flood * 10, f"{flood[:1400]}\n" * 3):
        assert flooded.problem(f"{padding}\nThe tracking number is QQ7305518US.")
