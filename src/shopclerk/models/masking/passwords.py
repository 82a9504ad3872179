"""Masks a password that someone gives in text, and leaves what they only say about one.

"My password is sunshine" gives one, and "my password is wrong" does not. Right after "password
is", anything counts but the words that go on with such a sentence. Further off, only a word that
looks like a password does.
"""

import re
from collections.abc import Iterator

from shopclerk.models.emails import EMAIL
from shopclerk.models.masking.secret_words import (
    LATIN,
    IsKnown,
    any_word,
    hidden,
    nothing_is_known,
    plain_words,
    simplified,
)
from shopclerk.text.characters import HAN

Span = tuple[int, int]

MAX_WORDS = 8
REACH = 80
"""For how many characters after the word "password" one is looked for."""
SHORTEST = 4

_TOKEN = rf"[^\s{HAN}，。；、]{{1,128}}"
_SIGN = r"(?:[:：=]+>?|->|[-–—](?=\s))"
_FILLERS = rf"(?:[\s,，]*{any_word('filler')}(?=[\s:：]|(?<=[{HAN}])))*"
_IS = rf"(?:{any_word('is')}(?:(?<=[{HAN}])|(?=[\s:：\"“„«.…])){_FILLERS}(?:\s*{_SIGN}|\.\.+|…)?)"
_WHICH = rf"(?:\s*\([^()]{{1,40}}\)|\s*{any_word('for')}(?: ?[^\s,;:!?，。]+(?<!\.)){{0,4}}?)"

_NAME = re.compile(any_word("password"))
_GIVES = re.compile(rf"[\"'*]{{0,2}}(?P<which>{_WHICH})??(?:[\s,，]*{_IS}|\s*{_SIGN})\s*")
_MAY_GIVE = re.compile(
    rf"(?P<other>{any_word('reference', 'other')}\s*)?"
    rf"(?:{_IS}|{_SIGN}|{any_word('becomes')}{_FILLERS})\s*"
    r"|@\S+ \S{1,3} "  # "… are kim@example.org and …"
)
_GIVEN_BEFORE = re.compile(rf"(?<![^\s{HAN}，。])({_TOKEN}),?\s*{any_word('is_my')}\s*$")
_AFTER_OTHER = re.compile(rf"{any_word('reference', 'other')}\W*(?:{any_word('is')}\W*)?$")
_AFTER_ABOUT = re.compile(rf"{any_word('about')} ?$")
_AFTER_SET = re.compile(rf"{any_word('set')} $")
_SET_TO = re.compile(rf" {any_word('becomes')} (?=[^\s.,!?]+(?:[.,!?]|$))")
# With a small letter, unlike most order numbers.
_STRONG = re.compile(r"(?<![^\s,(])(?=\S*[a-z])(?=\S*\d)[!-~]{6}")
_AFTER_LOGIN = re.compile(rf"(?:{any_word('other')}:? (?P<name>[^\s,]+)|@[^\s,]+),? $")
# "Login kim@example.org Kite42". A name that is no address needs a clearer sign after it.
_LOGIN_PAIR = re.compile(
    rf"{any_word('login')}(?:\s*(?:{_IS}|{_SIGN}|{any_word('becomes', 'and')}))?\s*"
    rf"(?:(?P<name>[\w.+@-]{{1,128}}+)(?:(?P<named>\s*[,/|]?\s*(?i:pass) )|\s*[/|]\s*)"
    rf"|[\w.+-]{{1,64}}@[\w.-]++[\s,，:;-]+(?:{any_word('and')} )?)"
)
_LAST_WORD = re.compile(rf"[{LATIN}]{{6,}}[.!]?(?:\n|$)")
_WORD_AND_DIGITS = re.compile(r"[A-Z]{5,}\d")
_QUOTED = re.compile(r"[\"'`“„‘‚«「『]([^\n]{1,100}?)[\"'`”“’‘»」』](?![A-Za-z\d])")
_WORD = re.compile(rf"[^\S\n]*({_TOKEN})")
_CHINESE = re.compile(rf"[{HAN}][{HAN}A-Za-z\d]{{0,32}}")
_STATE_FORM = re.compile(any_word("state_forms"))
_ORDINARY = re.compile(rf"[{LATIN}]+(?:['’/.,…–—-]+[{LATIN}]+)*")
_NO_PASSWORD = re.compile(
    r"https?:.*|www\..*|•.*|\d{1,2}(?:-[a-z]+|st|nd|rd|th|x)?|\d+%|[$€£¥][\d.,]+"
)
"""A link, a mask, a measure such as "8-digit", or an amount."""
_RUN_ON = re.compile(rf"[.,]([{LATIN}']+)$")


def mask_passwords(text: str, is_known: IsKnown = nothing_is_known, previous: str = "") -> str:
    """One may also come by itself, after a `previous` message that spoke of it."""
    stands_alone = _WORD.fullmatch(text) and _STRONG.match(text) and _looks_secret(text)
    if stands_alone and _NAME.search(previous) and not is_known(text):
        return hidden(text)
    text = _mask_login_pairs(text, is_known)
    pieces, done = [], 0
    for name in _NAME.finditer(text):
        for start, end in sorted(_given_near(text, name)) if name.end() > done else ():
            if start >= done and not is_known(text[start:end]):
                pieces += [text[done:start], hidden(text[start:end])]
                done = end
    return "".join([*pieces, text[done:]])


def _mask_login_pairs(text: str, is_known: IsKnown) -> str:
    for pair in reversed(list(_LOGIN_PAIR.finditer(text))):
        is_named = bool(pair["named"]) and not _is_small(pair["name"])
        is_last = "@" in pair[0] and "/" in pair[0] and _LAST_WORD.match(text, pair.end())
        is_sure = is_named or bool(is_last)
        for start, end in _value(text, pair.end(), is_sure=is_sure, is_near=is_named):
            secret = text[start:end]
            is_given = is_sure or _STRONG.match(secret) or _WORD_AND_DIGITS.match(secret)
            if is_given and not (is_known(secret) or _NAME.match(secret)):
                text = text[:start] + hidden(secret) + text[end:]
    return text


def _given_near(text: str, name: re.Match[str]) -> Iterator[Span]:
    since, after, reach = max(name.start() - REACH, 0), name.end(), name.end() + REACH
    is_subject = not _AFTER_ABOUT.search(text, since, name.start())
    if gives := _GIVES.match(text, after, reach):
        is_sure = is_subject and not _is_about_other(gives)
        yield from _value(text, gives.end(), is_sure=is_sure)
    elif _AFTER_SET.search(text, since, name.start()) and (set_to := _SET_TO.match(text, after)):
        yield from _value(text, set_to.end(), is_sure=True)
    elif is_subject:
        login = _AFTER_LOGIN.search(text, since, name.start())
        is_pair = bool(login and not _is_small(login["name"] or "@"))
        yield from _value(text, after + text.startswith(",", after), is_sure=is_pair, is_near=True)
    for strong in _STRONG.finditer(text, after, reach) if is_subject else ():
        if not _AFTER_OTHER.search(text, after, strong.start()):
            yield from _value(text, strong.start())
    for may_give in _MAY_GIVE.finditer(text, after, reach):
        if not may_give["other"]:
            yield from _value(text, may_give.end())
    before = _GIVEN_BEFORE.search(text, since, name.start())
    if before and not _AFTER_OTHER.search(text, max(since - REACH, 0), before.start()):
        yield from _value(text, before.start(), is_near=True)


def _is_about_other(gives: re.Match[str]) -> bool:
    """As in "my password for the shop and my order is 1001"."""
    which = gives["which"] or ""
    return bool(_AFTER_OTHER.search(which)) and len(which.split()) > 3


def _value(text: str, at: int, *, is_sure: bool = False, is_near: bool = False) -> Iterator[Span]:
    """The password that starts here, if one does.

    It `is_sure` when the words before announce one, and `is_near` beside the word "password".
    """
    word = _WORD.match(text, at)
    if quoted := _QUOTED.match(text, word.start(1) if word else at):
        words = quoted[1].split()
        is_remark = all(_is_state(each) or _is_small(each) for each in words)
        if (is_sure or is_near or any(map(_looks_secret, words))) and not is_remark:
            yield quoted.span(1)
    elif word is None:
        chinese = _CHINESE.match(text, at) if is_sure and not is_near else None
        known = plain_words("small_words") | plain_words("states")
        if chinese and not any(each in chinese[0] for each in known if not each.isascii()):
            yield chinese.span()
    elif _looks_secret(word[1]) or (is_sure and _is_odd(word[1])) or (is_near and _is_pin(word[1])):
        start = word.start(1)
        while word[1][-1] not in ".,;!?" and (more := _WORD.match(text, word.end())):
            if not _looks_secret(more[1]):
                break
            word = more
        yield start, _end_of(word)
    elif is_sure and (phrase := _phrase(text, at)):
        yield phrase


def _phrase(text: str, at: int) -> Span | None:
    """Ordinary words, up to the end of the clause or the first that goes on with the sentence."""
    words: list[re.Match[str]] = []
    goes_on = False
    while len(words) < MAX_WORDS and (word := _WORD.match(text, words[-1].end() if words else at)):
        if goes_on := _is_small(word[1]):
            break
        words.append(word)
        if word[1][-1] in ".,;!?":
            break
    if not words or not _ORDINARY.match(_bare(words[0][1])) or EMAIL.search(words[0][1]):
        return None
    first, unknown = words[0][1], sum(not _is_state(word[1]) for word in words)
    is_remark = _is_state(first) and unknown < 2
    is_remark |= bool(_STATE_FORM.fullmatch(first)) and (goes_on or len(words) > 1)
    return None if is_remark else (words[0].start(1), _end_of(words[-1]))


def _is_odd(word: str) -> bool:
    """Neither an ordinary word nor anything else that a sentence may hold."""
    bare = _bare(word)
    is_other = _ORDINARY.fullmatch(bare) or _NO_PASSWORD.fullmatch(bare) or EMAIL.fullmatch(bare)
    return len(bare) > 2 and not is_other


def _looks_secret(word: str) -> bool:
    """Letters along with digits or signs."""
    return len(_bare(word)) >= SHORTEST and any(map(str.isalpha, word)) and _is_odd(word)


def _is_pin(word: str) -> bool:
    return len(_bare(word)) >= SHORTEST and _bare(word).isdecimal()


def _is_small(word: str) -> bool:
    return simplified(re.split(r"\.\.|[,…–—]", _bare(word))[0]) in plain_words("small_words")


def _is_state(word: str) -> bool:
    return simplified(re.split(r"[.,/…–—]", _bare(word))[0]) in plain_words("states")


def _bare(word: str) -> str:
    without_emoji = re.sub(r"[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]", "", word)
    return without_emoji.strip(".,;:!?！？…()（）*\"'“”")


def _end_of(word: re.Match[str]) -> int:
    """A full stop or a comma is the sentence's. Any other sign may be the password's."""
    run_on = _RUN_ON.search(word[1])
    if run_on and _is_small(run_on[1]):
        return word.start(1) + run_on.start()
    return word.start(1) + len(word[1].rstrip(".,;"))
