"""A reply's Markdown as HTML that is safe to put in a page."""

from markdown_it import MarkdownIt

# With raw HTML off, a tag stays text, and so does a `javascript:` link. Images would let a planted
# instruction send data away without a click.
_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table").disable("image")
)


def to_html(text: str) -> str:
    html: str = _MARKDOWN.render(text)
    return html
