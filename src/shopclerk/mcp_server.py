"""The tools as an MCP server, for any transport."""

import asyncio
import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.request_state import RequestStateSecurity
from mcp.types import (
    ElicitRequest,
    ElicitRequestFormParams,
    ElicitResult,
    InputRequiredResult,
    ToolAnnotations,
)
from pydantic import BaseModel, Field

from shopclerk.data import DATA
from shopclerk.llm.usage import spent_on
from shopclerk.models.actions import LAPSED, Stage
from shopclerk.models.caller import Caller
from shopclerk.models.errors import ShopclerkError
from shopclerk.models.fields import Id
from shopclerk.models.proposals import Proposal
from shopclerk.models.value import Value
from shopclerk.services.background.metrics import CRASHED, Meter
from shopclerk.services.container import Services
from shopclerk.tools import MCP_TOOLS
from shopclerk.tools.actions import confirm_action
from shopclerk.tools.definition import AnyTool, Call

CALLER = "shopclerk.caller"
"""Where the HTTP transports leave the caller, in the request's scope."""

FIRST_STATELESS_REVISION = "2026-07-28"
UserId = Annotated[
    Id | None, Field(description="For staff and shop keys: the customer's id or e-mail address.")
]


class Consent(BaseModel):
    """The form that an MCP client shows for confirming a proposal."""

    confirm: bool = Field(title="Go ahead")


def build_mcp_server(services: Services, stdio_caller: Caller | None = None) -> MCPServer:
    def caller_of(context: ServerRequestContext[Any, Any]) -> Caller:
        caller: Caller = stdio_caller or context.request.scope[CALLER]  # type: ignore[union-attr]
        return caller

    async def list_only_usable(
        ctx: ServerRequestContext[Any, Any], call_next: CallNext
    ) -> HandlerResult:
        result = await call_next(ctx)
        if ctx.method == "tools/list" and isinstance(result, dict):
            usable = {tool.name for tool in MCP_TOOLS if caller_of(ctx).role in tool.roles}
            return result | {"tools": [tool for tool in result["tools"] if tool["name"] in usable]}
        return result

    server: MCPServer = MCPServer(
        "shopclerk",
        version=version("shopclerk"),
        instructions=(DATA / "prompts" / "mcp.md").read_text(encoding="utf-8"),
        log_level=None,
        middleware=[list_only_usable],
        # From the database, so that one worker can take the answer to another's question.
        request_state_security=RequestStateSecurity(keys=[services.access.secret("mcp_state")]),
    )

    def add(tool: AnyTool) -> None:
        async def serve(
            context: Context[Any, Any], user_id: str | None = None, **arguments: Any
        ) -> Any:
            call = Call(services, caller_of(context.request_context))
            try:
                with _counted(services.meter, tool, is_new=not context.request_state):
                    caller = await asyncio.to_thread(
                        services.customers.speak_for, call.caller, user_id
                    )
                    return await _serve(tool, Call(services, caller), arguments, context)
            except ShopclerkError as error:
                failure = call.failure(error)
                rule = f" (rule: {failure['rule']})" if "rule" in failure else ""
                raise ToolError(failure["message"] + rule) from None

        serve.__name__ = tool.name
        serve.__signature__ = _signature(tool)  # type: ignore[attr-defined]
        server.add_tool(
            serve,
            title=tool.name.replace("_", " ").capitalize(),
            description=tool.description,
            annotations=ToolAnnotations(
                read_only_hint=not tool.writes,
                destructive_hint=tool is confirm_action,
                idempotent_hint=not tool.writes or tool is confirm_action,
                open_world_hint=False,
            ),
        )

    for tool in MCP_TOOLS:
        add(tool)
    return server


@contextmanager
def _counted(meter: Meter, tool: AnyTool, *, is_new: bool) -> Iterator[None]:
    """A call that comes back with its person's answer has been counted already."""
    error_code = None
    try:
        with spent_on(tool.name):
            yield
    except ShopclerkError as error:
        error_code = error.code
        raise
    except Exception as error:
        error_code = "lapsed" if isinstance(error, ToolError) else CRASHED
        raise
    finally:
        if is_new or error_code:
            meter.tool_call(tool.name, "mcp", error_code)


def _signature(tool: AnyTool) -> inspect.Signature:
    keyword = inspect.Parameter.KEYWORD_ONLY
    parameters = [each.replace(kind=keyword) for each in tool.signature.parameters.values()]
    if tool.about_a_customer:
        parameters.append(inspect.Parameter("user_id", keyword, default=None, annotation=UserId))
    parameters.append(inspect.Parameter("context", keyword, annotation=Context))
    result = tool.signature.return_annotation
    return inspect.Signature(
        parameters, return_annotation=result | InputRequiredResult if result is Proposal else result
    )


async def _serve(
    tool: AnyTool, call: Call, arguments: dict[str, Any], context: Context[Any, Any]
) -> Value | InputRequiredResult:
    """The client's model reads what customers wrote, so only its person may confirm for a key."""
    if context.request_state:
        answer = (context.input_responses or {}).get("consent")
        if not isinstance(answer, ElicitResult):
            return await asyncio.to_thread(
                call.services.proposals.get, call.caller, context.request_state
            )
        return await _settle(call, context.request_state, answer.action, answer.content)

    result = await asyncio.to_thread(tool.run, call, arguments)
    if not isinstance(result, Proposal):
        return result
    if not (result.status is Stage.PROPOSED and call.caller.holds_key and _can_ask(context)):
        return _unless_lapsed(result)
    if (context.protocol_version or "") >= FIRST_STATELESS_REVISION:
        form = ElicitRequestFormParams(
            message=result.summary, requested_schema=Consent.model_json_schema()
        )
        return InputRequiredResult(
            input_requests={"consent": ElicitRequest(params=form)}, request_state=result.action_id
        )
    reply = await context.elicit(result.summary, Consent)
    content = reply.data.model_dump() if reply.action == "accept" else None
    return await _settle(call, result.action_id, reply.action, content)


def _can_ask(context: Context[Any, Any]) -> bool:
    capabilities = context.client_capabilities
    declared = capabilities.elicitation if capabilities else None
    return declared is not None and (declared.form is not None or declared.url is None)


async def _settle(
    call: Call, action_id: str, choice: str, content: dict[str, Any] | None
) -> Proposal:
    """A dialogue that was only dismissed leaves the proposal open."""
    proposals = call.services.proposals
    if choice == "cancel":
        return await asyncio.to_thread(proposals.get, call.caller, action_id)
    agrees = choice == "accept" and (content or {}).get("confirm") is True
    settle = proposals.confirm if agrees else proposals.decline
    return _unless_lapsed(await asyncio.to_thread(settle, call.caller, action_id))


def _unless_lapsed(proposal: Proposal) -> Proposal:
    if proposal.status not in LAPSED:
        return proposal
    fresh = proposal.replacement
    again = f"\n\n{fresh.summary}\n\nThe new action_id is {fresh.action_id}." if fresh else ""
    raise ToolError(f"{proposal.outcome}{again}")
