"""Every kind of action is whole, and only its own module knows it from the others."""

import ast
import re
import tomllib
from pathlib import Path

import pytest

import shopclerk
from shopclerk.agent.understanding.message import echo_words
from shopclerk.app.chat.pages import templates
from shopclerk.models.caller import Role
from shopclerk.models.requests import REQUEST_TYPES
from shopclerk.services.actions.kinds import KINDS
from shopclerk.settings import LANGUAGES
from shopclerk.tools import MCP_TOOLS, PROPOSING

SOURCE = Path(shopclerk.__file__).parent
MODULES = SOURCE / "services/actions/kinds"
FORMS = SOURCE / "app/templates/desk/kinds"
CLASSES = {each.__name__ for each in REQUEST_TYPES.values()}


def kinds_begun():
    files = (*MODULES.glob("[!_]*.py"), *FORMS.glob("*.html"))
    named = {*REQUEST_TYPES, *KINDS, *(tool.name for tool in PROPOSING)}
    return sorted(named | {file.stem for file in files} - {"protocol"})


def parts_missing(kind):
    request = REQUEST_TYPES.get(kind)
    if request is None:
        yield f'models/requests.py: a class whose `kind` is "{kind}", named in the union `Request`'
        return
    if not (MODULES / f"{kind}.py").exists():
        yield f"services/actions/kinds/{kind}.py: a subclass of `ActionKind`"
    if kind not in KINDS:
        yield f'services/actions/kinds/__init__.py: "{kind}" in `KINDS`'
    yield from tool_missing(kind, request.facts)
    yield from form_missing(kind)
    yield from sentences_missing(kind, request.facts)


def tool_missing(kind, facts):
    listing, tools = ("MCP_TOOLS", MCP_TOOLS) if facts.staff_only else ("PROPOSING", PROPOSING)
    tool = next((each for each in tools if each.name == kind), None)
    if tool is None:
        yield f"tools/actions.py: the tool `{kind}`, listed in `{listing}` in tools/__init__.py"
    elif not tool.writes or facts.staff_only != (tool.roles == (Role.STAFF,)):
        yield f"tools/actions.py: `writes=True` on `{kind}`, and `roles=STAFF` if it is staff_only"


def form_missing(kind):
    exists = (FORMS / f"{kind}.html").exists()
    form = templates.get_template(f"desk/kinds/{kind}.html").module if exists else None
    if absent := [name for name in ("title", "button", "fields") if not hasattr(form, name)]:
        yield f"app/templates/desk/kinds/{kind}.html: {', '.join(absent)}"


def sentences_missing(kind, facts):
    wanted = [("messages", table, kind) for table in ("preview", "request", "done")]
    if facts.sends_goods_back:
        wanted.append(("messages", "condition", kind))
    if not facts.staff_only:
        wanted += [("messages", "words", echo_words(kind)), ("page", "tool", kind)]
    for language in LANGUAGES:
        for folder, table, key in wanted:
            path = f"data/{folder}/{language}.toml"
            if key not in tomllib.loads((SOURCE / path).read_text(encoding="utf-8"))[table]:
                yield f"{path}: `{key}` under [{table}]"


@pytest.mark.parametrize("kind", kinds_begun())
def test_kind_has_its_request_module_tool_form_and_sentences(kind):
    if missing := list(parts_missing(kind)):
        pytest.fail("\n".join([f"To complete {kind}, add:", *missing]), pytrace=False)


def kinds_named_in_python(text):
    """Any string that is a kind's name, and any test for its class."""
    for node in ast.walk(ast.parse(text)):
        match node:
            case ast.Constant(value=str(value)) if value in REQUEST_TYPES:
                yield node.lineno
            case (
                ast.Call(func=ast.Name(id="isinstance"), args=[_, tested])
                | ast.MatchClass(cls=tested)
            ) if CLASSES & set(re.findall(r"\w+", ast.unparse(tested))):
                yield node.lineno
            case ast.Call(func=ast.Attribute(attr="startswith"), args=[ast.Constant(str(start))]):
                if len(start) > 3 and any(kind.startswith(start) for kind in REQUEST_TYPES):
                    yield node.lineno


def kinds_named_in_markup(text):
    quoted = re.compile(f"[\"']({'|'.join(REQUEST_TYPES)})[\"']")
    return (number for number, line in enumerate(text.splitlines(), 1) if quoted.search(line))


def test_nothing_outside_the_kinds_names_one():
    # Some topics of the router happen to be spelt like kinds.
    declarations = (SOURCE / "models/requests.py", SOURCE / "models/intent.py")
    readers = {
        "py": kinds_named_in_python,
        "html": kinds_named_in_markup,
        "js": kinds_named_in_markup,
    }
    found = [
        f"{file.relative_to(SOURCE)}:{line}"
        for suffix, read in readers.items()
        for file in SOURCE.rglob(f"*.{suffix}")
        if file.parent not in (MODULES, FORMS) and file not in declarations
        for line in read(file.read_text(encoding="utf-8"))
    ]
    assert found == [], "Read the request's `facts`, or add a method to `ActionKind`."


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (kinds_named_in_python, 'action.kind in ("cancel_order", other)'),
        (kinds_named_in_python, 'kind.startswith("change")'),
        (kinds_named_in_python, "isinstance(request, str | CancelOrder)"),
        (kinds_named_in_python, "match request:\n  case RequestRefund(): pass"),
        (kinds_named_in_markup, '{% if action.kind == "request_refund" %}'),
    ],
)
def test_each_way_of_naming_a_kind_is_noticed(read, text):
    assert list(read(text))
