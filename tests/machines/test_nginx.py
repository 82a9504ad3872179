"""deploy/nginx.conf in front of two servers, with only its addresses and certificate changed."""

import asyncio
import socket
import subprocess
import threading
from contextlib import ExitStack, suppress

import httpx
import httpx2
import pytest
from mcp import Client
from mcp.client.sse import sse_client

from tests.support.desk import PASSWORD, Desk, text_of
from tests.support.scripted_model import KEY, Say, call
from tests.support.serving import client_of, eventually, free_port, program
from tests.support.shops import Chat, bearer, token_for

pytestmark = pytest.mark.postgres

MAIN = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    log_format upstream $upstream_addr;
    access_log upstreams.log upstream;
    client_body_temp_path temp;
    fastcgi_temp_path temp;
    proxy_temp_path temp;
    scgi_temp_path temp;
    uwsgi_temp_path temp;
    include site.conf;
}
"""
ANN = bearer(token_for("ann"))


def accepts_connections(port):
    with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
        return True


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "nginx"
    folder.mkdir()
    options = "-x509 -newkey ed25519 -nodes -subj /CN=shop -keyout privkey.pem -out fullchain.pem"
    command = [program("openssl"), "req", *options.split()]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture
def behind_nginx(pytestconfig, folder, start):
    """Gives a client of the proxy. It asks for `start` so as to stop before the servers."""
    with ExitStack() as stack:

        def behind_nginx(one, two):
            port, site = free_port(), (pytestconfig.rootpath / "deploy/nginx.conf").read_text()
            for example, ours in {
                "10.0.0.11:8000": one.url.removeprefix("http://"),
                "10.0.0.12:8000": two.url.removeprefix("http://"),
                "listen 443": f"listen 127.0.0.1:{port}",
                "/etc/letsencrypt/live/help.shop.example": str(folder),
            }.items():
                assert example in site
                site = site.replace(example, ours)
            (folder / "site.conf").write_text(site)
            (folder / "main.conf").write_text(MAIN)
            command = [program("nginx", "/usr/sbin/nginx"), "-p", folder, "-c", "main.conf"]
            nginx = stack.enter_context(subprocess.Popen([*command, "-e", "stderr"]))
            stack.callback(nginx.terminate)
            eventually(lambda: nginx.poll() is not None or accepts_connections(port))
            return stack.enter_context(
                client_of(f"https://127.0.0.1:{port}", follow_redirects=True)
            )

        yield behind_nginx


def test_conversation_goes_to_both_servers_and_outlives_one(start_two, behind_nginx, folder):
    one, two = start_two()
    chat = Chat(behind_nginx(one, two), ANN)
    chat.say("Where is order A1001?")
    chat.say("Cancel it")
    eventually(lambda: len(set((folder / "upstreams.log").read_text().split())) == 2)

    one.stop()
    chat.say("yes")
    chat.say("Thank you")

    assert two.order("A1001")["status"] == "cancelled"
    assert len(chat.messages()) == 8


def test_step_arrives_while_the_model_is_still_writing(start_two, behind_nginx, model):
    gate = threading.Event()
    model.will(
        call("list_orders"), Say("Hello there. How can I help you today? Just ask.", gate=gate)
    )
    servers = start_two(deepseek_api_key=KEY, deepseek_api_base=model.url, shortcuts=False)
    stream = Chat(behind_nginx(*servers), ANN).stream("Hello")

    event, _ = next(stream)
    gate.set()

    *_, (_, answer) = stream
    assert (event, answer["mode"]) == ("step", "model")


def test_desk_takes_a_large_upload_and_shopclerk_refuses_a_large_message(start_two, behind_nginx):
    one, two = start_two()
    one.application.services.staff.add("Mia", PASSWORD, is_admin=True)
    desk = Desk(behind_nginx(one, two))
    desk.sign_in("Mia")
    padded = '{"orders": []' + " " * 3_000_000 + "}"

    imported = desk.post("/staff/imports", files={"file": ("shop.json", padded)})
    refused = [desk.http.post("/api/chat", json={"message": padded}) for _ in range(10)]

    assert imported.status_code == 200
    assert text_of(imported, "#result")
    assert {cookie.secure for cookie in desk.http.cookies.jar} == {True}
    assert {(each.status_code, each.headers["content-type"]) for each in refused} == {
        (413, "application/json")
    }


def test_guests_are_counted_by_their_own_address_whatever_they_claim(start_two, behind_nginx):
    url = behind_nginx(*start_two(rate_limit="1/hour")).base_url

    def statuses(address, count):
        with client_of(
            url, transport=httpx.HTTPTransport(verify=False, local_address=address)
        ) as http:
            claims = ({"X-Forwarded-For": f"192.0.2.{number}"} for number in range(count))
            hello = {"message": "Hello"}
            return [http.post("/api/chat", json=hello, headers=each).status_code for each in claims]

    # Without Redis, each server allows one.
    assert statuses("127.0.0.2", 4) == [200, 200, 429, 429]
    assert statuses("127.0.0.3", 2) == [200, 200]


def test_mcp_session_over_sse_stays_with_its_server(start_two, behind_nginx):
    url = behind_nginx(*start_two()).base_url

    def unverified(**options):
        return httpx2.AsyncClient(verify=False, **options)

    async def ask():
        transport = sse_client(f"{url}/mcp/sse", headers=ANN, httpx_client_factory=unverified)
        async with Client(transport, mode="legacy", read_timeout_seconds=60) as client:
            return [
                await client.call_tool("query_order_status", {"order_id": "A1001"})
                for _ in range(3)
            ]

    assert [each.structured_content["status"] for each in asyncio.run(ask())] == ["pending"] * 3
