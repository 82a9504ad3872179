import json
import os
import re
import subprocess
import sys
import tomllib

import httpx
import pytest

from tests.support.scripted_model import KEY, Fail
from tests.support.serving import eventually, free_port
from tests.support.small_shop import order


def test_key_is_printed_alone_and_only_its_hash_is_stored(shopclerk, home, databases):
    status, out, _ = shopclerk("keys", "create", "--role", "shop", "--name", "backend")

    assert (status, bool(re.fullmatch(r"sck_\S+\n", out))) == (0, True)
    assert out.strip()[-20:].encode() not in databases.stored_in(home)
    key_id = shopclerk("keys", "list")[1].split()[0]
    shopclerk("keys", "revoke", key_id)
    assert "revoked" in shopclerk("keys", "list")[1]
    assert shopclerk("keys", "revoke", "nope")[::2] == (1, "shopclerk: Key nope was not found.\n")


def test_generated_identity_secret_stays_the_same(shopclerk):
    assert shopclerk("keys", "identity-secret") == shopclerk("keys", "identity-secret")


def test_chat_prints_each_step_and_resumes_a_named_session(shopclerk):
    command = ("chat", "--demo", "--user", "U10086", "--session", "mine")

    _, first, _ = shopclerk(*command, typed=f"Where is order 45231?\n{'a' * 8001}\nexit\n")
    _, second, _ = shopclerk(*command, typed="which carrier is delivering it?\n")

    assert '→ query_order_status({"order_id": "45231"})' in first
    assert '← {"id": "45231"' in first
    assert "at most 8000 characters" in first
    assert "The carrier is FedEx" in second


def test_import_with_one_bad_file_changes_nothing(shopclerk, tmp_path):
    (tmp_path / "good.json").write_text(json.dumps({"orders": [order("shipped")]}))
    ask = {"typed": "Where is order A1?\n"}

    status, _, error = shopclerk("import", tmp_path / "good.json", tmp_path / "absent.json")
    assert (status, "absent.json" in error) == (1, True)
    assert "not found" in shopclerk("chat", "--user", "ann", **ask)[1]

    shopclerk("import", tmp_path / "good.json")
    assert "has shipped" in shopclerk("chat", "--user", "ann", **ask)[1]


def test_bad_setting_stops_the_start_with_one_line(shopclerk, monkeypatch):
    monkeypatch.setenv("SHOPCLERK_TURN_TIMEOUT", "-1")

    assert shopclerk("serve")[::2] == (
        1,
        "shopclerk: SHOPCLERK_TURN_TIMEOUT: Input should be greater than 0\n",
    )


def test_demo_refuses_to_listen_beyond_loopback(shopclerk):
    status, _, error = shopclerk("serve", "--demo", "--host", "shop.invalid")

    assert (status, "loopback" in error) == (1, True)


def test_client_configs_suit_each_client(shopclerk, home):
    def entry(client, *options):
        return json.loads(shopclerk("mcp-config", client, *options)[1])["mcpServers"]["shopclerk"]

    assert entry("claude-desktop")["env"] == {"SHOPCLERK_HOME": str(home)}
    assert entry("claude-desktop", "--transport", "sse")["args"][1:3] == [
        "mcp-remote",
        "http://localhost:8000/mcp/sse",
    ]
    assert entry("claude-code", "--transport", "http")["type"] == "http"
    assert "Authorization" in entry("cursor", "--transport", "http")["headers"]
    assert tomllib.loads(shopclerk("mcp-config", "codex")[1])["mcp_servers"]["shopclerk"] == entry(
        "cursor"
    )
    assert shopclerk("mcp-config", "codex", "--transport", "sse")[0] == 1


@pytest.mark.faults
def test_server_logs_each_request_under_its_id_and_no_secret(
    home, databases, model, pytestconfig, tmp_path
):
    model.will(Fail(401, f"The key {KEY} is wrong."))
    port, console = free_port(), tmp_path / "console"
    settings = {
        "DEEPSEEK_API_KEY": KEY,
        "DEEPSEEK_API_BASE": model.url,
        "SHOPCLERK_LOG_LEVEL": "debug",
        **databases.environment(home / "demo"),
    }
    command = [sys.executable, pytestconfig.rootpath / "run.py", "--port", str(port)]

    with (
        console.open("w") as output,
        subprocess.Popen(command, env=os.environ | settings, stderr=output) as server,
    ):
        try:
            eventually(lambda: "Uvicorn running" in console.read_text(), seconds=300)
            question = {"user_id": "U10086", "message": "Who bears the return shipping cost?"}
            response = httpx.post(f"http://127.0.0.1:{port}/api/chat", json=question, timeout=60)
            httpx.get(f"http://127.0.0.1:{port}/api/orders/{KEY}")
        finally:
            server.terminate()

    [daily] = (home / "demo" / "logs").glob("shopclerk_*.log")
    lines = [
        line for line in daily.read_text().splitlines() if response.headers["X-Request-ID"] in line
    ]
    assert [
        words
        for words in ("key was refused", "Answered question", "/api/chat")
        if words not in str(lines)
    ] == []
    assert KEY not in daily.read_text() + console.read_text()
    assert "/api/orders/[hidden]" in console.read_text()


def test_customer_is_exported_and_erased_only_after_a_yes(shopclerk):
    def exported():
        return json.loads(shopclerk("customers", "export", "U10086", "--demo")[1])

    assert shopclerk("customers", "erase", "alex.chen@example.com", "--demo", typed="n\n")[0] == 1
    assert exported()["customer"]["name"] == "Alex Chen"

    assert shopclerk("customers", "erase", "alex.chen@example.com", "--demo", "--yes")[0] == 0
    assert exported()["conversations"] == []
    assert shopclerk("customers", "erase", "U1008", "--demo", "--yes")[0] == 1


def test_demos_own_conversations_pass_with_no_model(shopclerk):
    status, out, _ = shopclerk("eval", "--demo")

    assert status == 0, out
    assert out.count("ok  ") >= 40


def test_eval_works_on_a_copy_and_fails_when_an_expectation_does(
    shopclerk, open_shop, database_url, mailbox, monkeypatch, tmp_path
):
    shop = open_shop(order("pending", id="00123"), database_url=database_url)
    for name, value in (mailbox.settings | {"database_url": database_url or ""}).items():
        monkeypatch.setenv(f"SHOPCLERK_{name.upper()}", str(value))
    (tmp_path / "talks.yaml").write_text(
        """
        - name: Cancels
          user: ann
          messages: [{say: Cancel my order, proposes: cancel_order}, {say: yes}]
          orders: {00123: {status: cancelled, paid: 0}}
        - name: Expects too much
          user: ann
          messages: [{say: Where is my order, contains: shipped today}]
        """
    )

    status, out, _ = shopclerk("eval", tmp_path / "talks.yaml", "--repeat", 2)

    assert status == 1
    assert "ok    Cancels (2 of 2)" in out
    assert "the reply lacks 'shipped today'" in out
    assert (shop.order("00123").status, mailbox.letters) == ("pending", [])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no conversation"),
        ("- name: [", "not YAML"),
        ("- {name: A, messages: [{say: Hi, contain: x}]}", "conversation 1, messages.0.contain"),
    ],
)
def test_eval_names_the_mistake_in_its_file(shopclerk, tmp_path, text, cause):
    (tmp_path / "talks.yaml").write_text(text)

    status, _, error = shopclerk("eval", tmp_path / "talks.yaml")

    assert (status, cause in error) == (1, True)
