"""The README's examples work as they are written."""

import json
import re
import shlex
import shutil
import subprocess

import pytest
import uvicorn

from tests.support.serving import client_of, program, served
from tests.support.shops import SECRET, Chat, bearer, token_for

ORDERS = "Order,Customer id,Status,Item,Total,Currency\n1001,ann,shipped,Teapot,30.00,USD\n"
POLICY = "# Gift wrapping\n\nWe wrap any item as a gift for 3 USD.\n"


@pytest.fixture
def examples(pytestconfig):
    """The words of each command, block by block. A new block fails until it has a test here."""
    readme = (pytestconfig.rootpath / "README.md").read_text(encoding="utf-8")
    blocks = re.findall(r"^```\w*\n(.*?)^```", readme.replace("\\\n", ""), re.DOTALL | re.MULTILINE)
    return {
        name: [shlex.split(line, comments=True) for line in block.splitlines()]
        for name, block in zip(("make", "curl", "own shop"), blocks, strict=True)
    }


def test_make_has_the_targets(examples, pytestconfig):
    """A dry run, because these would install the project and run this suite again."""
    for name, *targets in examples["make"]:
        command = [program(name), "--dry-run", *targets]
        assert subprocess.check_output(command, cwd=pytestconfig.rootpath)


def test_curl_gets_an_answer_from_the_demos_policies(examples, demo):
    [(name, *arguments)] = examples["curl"]
    arguments = [each.replace("http://localhost:8000", demo.url) for each in arguments]

    answer = json.loads(subprocess.check_output([program(name), "--noproxy", "*", *arguments]))

    assert (answer["message"], answer["intent"]) == ("success", "question")
    assert "return shipping" in answer["reply"].lower()
    assert answer["sources"]


def test_commands_set_up_a_shop_that_knows_its_orders_and_policies(
    examples, shopclerk, configure, pytestconfig, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    configure(identity_secret=SECRET)
    shutil.copy(pytestconfig.rootpath / ".env.example", tmp_path)
    (tmp_path / "orders_export.csv").write_text(ORDERS, encoding="utf-8")
    (tmp_path / "policies").mkdir()
    (tmp_path / "policies" / "gifts.md").write_text(POLICY, encoding="utf-8")
    apps = []
    with monkeypatch.context() as patch:
        # `serve` would take port 8000 and never return, so its app is served below instead.
        patch.setattr(uvicorn.Server, "run", lambda server: apps.append(server.config.app))
        for command in examples["own shop"]:
            match command:
                case ["source", ".venv/bin/activate"]:
                    pass  # The tests already run in that environment.
                case ["shopclerk", *arguments]:
                    typed = "a long password\n" if "staff" in arguments else ""
                    status, out, err = shopclerk(*arguments, typed=typed)
                    assert status == 0, (command, out, err)
                case _:
                    subprocess.run(command, check=True)

    [app] = apps
    with served(app) as url, client_of(url) as http:
        chat = Chat(http, bearer(token_for("ann")))
        assert "shipped" in chat.say("Where is order 1001?")["reply"]
        assert "3 USD" in chat.say("Do you offer gift wrapping?")["reply"]
