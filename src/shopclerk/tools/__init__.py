"""The tools, each defined once."""

from shopclerk.tools import actions, analyst, knowledge, orders, products, tickets
from shopclerk.tools.definition import AnyTool

PROPOSING: tuple[AnyTool, ...] = (
    actions.cancel_order,
    actions.request_refund,
    actions.exchange_items,
    actions.change_order_items,
    actions.change_order_address,
    actions.change_order_payment,
    actions.change_default_address,
)

# The agent has no tool that confirms.
AGENT_TOOLS: tuple[AnyTool, ...] = (
    orders.query_order_status,
    orders.query_logistics,
    tickets.query_complaint,
    knowledge.search_knowledge_base,
    orders.list_orders,
    orders.get_customer_details,
    products.get_product,
    actions.check_refund_eligibility,
    *PROPOSING,
    tickets.create_support_ticket,
    tickets.transfer_to_human,
)

MCP_TOOLS: tuple[AnyTool, ...] = (
    *AGENT_TOOLS,
    actions.confirm_action,
    actions.update_order_status,
    actions.send_notification,
    tickets.list_tickets,
    tickets.update_ticket,
    tickets.summarize_conversation,
    *analyst.ANALYST_TOOLS,
)
