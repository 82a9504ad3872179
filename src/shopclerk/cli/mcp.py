"""`shopclerk mcp` and `shopclerk mcp-config`"""

import asyncio
import json
import sys
from enum import StrEnum
from typing import Annotated, Any

import typer

from shopclerk.cli.home import Demo, load_application
from shopclerk.models.caller import Caller
from shopclerk.models.errors import BadInput
from shopclerk.settings import Settings

KEY_VARIABLE = "SHOPCLERK_KEY"


class McpClient(StrEnum):
    CLAUDE_DESKTOP = "claude-desktop"
    CLAUDE_CODE = "claude-code"
    CODEX = "codex"
    CURSOR = "cursor"


class McpTransport(StrEnum):
    STDIO = "stdio"
    HTTP = "http"
    SSE = "sse"


def mcp(demo: Demo = False) -> None:
    """Serve MCP over standard input and output, as staff."""
    from shopclerk.mcp_server import build_mcp_server

    application = load_application(demo)
    server = build_mcp_server(application.services, Caller.staff("mcp-stdio"))

    async def run() -> None:
        async with application.running():
            await server.run_stdio_async()

    asyncio.run(run())


def mcp_config(
    client: Annotated[McpClient, typer.Argument(case_sensitive=False)],
    transport: McpTransport = McpTransport.STDIO,
    url: Annotated[
        str, typer.Option(help="The server, for http and sse.")
    ] = "http://localhost:8000",
    demo: Demo = False,
) -> None:
    """Print what to put in an MCP client's configuration."""
    if transport is McpTransport.STDIO:
        entry = _by_command(demo)
    else:
        path = "/mcp/sse" if transport is McpTransport.SSE else "/mcp"
        entry = _by_url(client, transport, url.rstrip("/") + path, needs_key=not demo)
    if client is not McpClient.CODEX:
        print(json.dumps({"mcpServers": {"shopclerk": entry}}, indent=2, ensure_ascii=False))
        return
    # JSON's strings and arrays are valid TOML.
    environment = entry.pop("env", {})
    for table, values in (("shopclerk", entry), ("shopclerk.env", environment)):
        if values:
            print(f"[mcp_servers.{table}]")
        for name, value in values.items():
            print(f"{name} = {json.dumps(value, ensure_ascii=False)}")


def _by_command(demo: bool) -> dict[str, Any]:
    """With full paths, since a client starts it in an unknown folder with a bare environment."""
    return {
        "command": sys.executable,
        "args": ["-m", "shopclerk", "mcp", *(["--demo"] if demo else [])],
        "env": {"SHOPCLERK_HOME": str(Settings.load().home)},
    }


def _by_url(
    client: McpClient, transport: McpTransport, url: str, needs_key: bool
) -> dict[str, Any]:
    entry: dict[str, Any]
    match client:
        case McpClient.CLAUDE_DESKTOP:
            arguments = ["-y", "mcp-remote", url, "--transport", f"{transport}-only"]
            entry = {"command": "npx", "args": arguments}
            # The header has no space in it, because Claude Desktop on Windows splits arguments.
            key = {
                "args": [*arguments, "--header", "Authorization:${AUTH_HEADER}"],
                "env": {"AUTH_HEADER": "Bearer PASTE-YOUR-KEY-HERE"},
            }
        case McpClient.CLAUDE_CODE:
            entry = {"type": transport, "url": url}
            key = {"headers": {"Authorization": f"Bearer ${{{KEY_VARIABLE}}}"}}
        case McpClient.CURSOR:
            entry = {"url": url}
            key = {"headers": {"Authorization": f"Bearer ${{env:{KEY_VARIABLE}}}"}}
        case McpClient.CODEX:
            if transport is McpTransport.SSE:
                raise BadInput("Codex has no SSE transport. Use --transport http or stdio.")
            entry = {"url": url}
            key = {"bearer_token_env_var": KEY_VARIABLE}
    return entry | key if needs_key else entry
