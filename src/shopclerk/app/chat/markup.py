"""Messages as HTML that is safe to put in a page. Only what was written as Markdown is read so."""

import re
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

from shopclerk.models.conversations import Message, Mode, ReplyDetails

_TIMES = re.compile(r"(?<=[0-9A-Za-z])\*(?=\d)")
_LINK = re.compile(r"(https?://(?:[\w/#?&=%+~@:;,.!'*$-]|\([\w%-]*\))+(?<![.,:;!?'*]))", re.ASCII)


def _times_sign(state: StateInline, silent: bool) -> bool:
    """The stars of `30*40*50 cm` are no emphasis."""
    if not _TIMES.match(state.src, state.pos):
        return False
    if not silent:
        state.pending += "*"
    state.pos += 1
    return True


# With raw HTML off, a tag stays text, and so does a `javascript:` link. Images would let a planted
# instruction send data away without a click.
_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table").disable("image")
)
_MARKDOWN.inline.ruler.before("emphasis", "times_sign", _times_sign)
_LISTS_AND_LINKS = MarkdownIt("zero", {"breaks": True}).enable(
    ["list", "newline", "link", "autolink"]
)


def to_html(markdown: str) -> str:
    html: str = _MARKDOWN.render(markdown)
    return html


def reply_html(text: str, workings: ReplyDetails | None) -> str:
    """A model and the documents write Markdown.

    Code's own sentences use little of it, and quote what is not Markdown, such as staff's notes.
    """
    if workings is None or workings.mode is Mode.MODEL or workings.sources:
        return to_html(text)
    html: str = _LISTS_AND_LINKS.render(text)
    return html


def message_html(message: Message) -> str | None:
    """`None` for the customer's own."""
    if message.role == "staff":
        return _as_typed(message.text)
    return reply_html(message.text, message.workings) if message.role == "assistant" else None


def to_plain_text(markdown: str) -> str:
    """Without emphasis, and with each link's address after its words. Lists stay as they are."""
    parts, addresses = [], []
    for token in _MARKDOWN.parseInline(markdown)[0].children or ():
        if token.type == "link_open":
            addresses.append(token.attrs["href"])
        elif token.type == "link_close":
            address = addresses.pop()
            parts.append("" if token.markup == "autolink" else f" ({address})")
        else:
            parts.append("\n" if token.type.endswith("break") else token.content)
    return "".join(parts)


def _as_typed(text: str) -> str:
    """Every character stays, and a web address can be clicked."""
    parts = [escape(part) for part in _LINK.split(text)]
    parts[1::2] = [f'<a href="{address}">{address}</a>' for address in parts[1::2]]
    return f"<p>{'<br>'.join(''.join(parts).splitlines())}</p>"
