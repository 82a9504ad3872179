"""The tools, each defined once."""

from shopclerk.tools import analyst, look_up, propose, reach_staff, staff
from shopclerk.tools.definition import AnyTool

PROPOSING: tuple[AnyTool, ...] = (
    propose.cancel_order,
    propose.request_refund,
    propose.exchange_items,
    propose.change_order_items,
    propose.change_order_address,
    propose.change_order_payment,
    propose.change_default_address,
)

# The agent has no tool that confirms.
AGENT_TOOLS: tuple[AnyTool, ...] = (
    look_up.query_order_status,
    look_up.query_logistics,
    look_up.query_complaint,
    look_up.search_knowledge_base,
    look_up.list_orders,
    look_up.get_customer_details,
    look_up.get_product,
    look_up.check_refund_eligibility,
    *PROPOSING,
    reach_staff.create_support_ticket,
    reach_staff.transfer_to_human,
)

MCP_TOOLS: tuple[AnyTool, ...] = (
    *AGENT_TOOLS,
    propose.confirm_action,
    staff.update_order_status,
    staff.send_notification,
    staff.list_tickets,
    staff.update_ticket,
    staff.summarize_conversation,
    *analyst.ANALYST_TOOLS,
)
