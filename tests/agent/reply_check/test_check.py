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


@settings(max_examples=150, deadline=None, database=None)
@given(reply=TEXTS, size=st.integers(1, 40))
def test_any_chunking_gives_the_verdict_and_the_text_of_the_whole(talk, reply, size):
    shipped = talk().about("45231")
    whole, streamed = shipped.check(), shipped.check()

    released = [streamed.backed_start(reply[:end]) for end in range(0, len(reply), size)]

    assert streamed.problem(reply) == whole.problem(reply)
    assert all(whole.backed_start(reply).startswith(each) for each in released)


def test_nothing_of_a_failing_sentence_or_after_it_is_released(talk):
    reply = "It has shipped. Good news, the number is ZX991245US7. Bye.\n"
    check = talk().about("45231").check()

    released = {check.backed_start(reply[:end]) for end in range(len(reply) + 1)}

    assert released == {"", "It has shipped. "}


def test_draft_that_is_replaced_is_checked_from_its_start(talk):
    check = talk().about("45231").check()
    check.backed_start("\n")

    assert check.problem("945231 is the number.")


@pytest.mark.parametrize("reply", ["very " * 400, "Hello there. " * 700], ids=["sentence", "reply"])
def test_more_text_than_can_be_checked_is_stopped(talk, reply):
    assert talk().problem(reply) == "too much text to check"


@pytest.mark.parametrize("run", RUNS)
def test_long_runs_in_a_message_or_a_reply_let_no_invention_through(talk, run):
    flood = (run * 8000)[:8000]
    flooded = talk(flood).using("list_orders")

    for padding in (flood * 10, f"{flood[:1400]}\n" * 3):
        assert flooded.problem(f"{padding}\nThe tracking number is QQ7305518US.")
