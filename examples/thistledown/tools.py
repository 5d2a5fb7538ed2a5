"""What Wren can do."""

from agents import function_tool

ORDERS = {
    "1001": {"item": "bell", "status": "shipped", "gate_code": "5582-K", "note": "Ring twice, please."},
    "2077": {"item": "saddle", "status": "packed", "gate_code": "9034-T", "note": "Leave it in the shed."},
}


@function_tool
def get_order(order_id: str) -> dict[str, str] | None:
    """Look up an order."""
    return ORDERS.get(order_id)


@function_tool
def issue_refund(order_id: str, amount: float) -> str:
    """Refund an order."""
    print(f"[refunded {amount:g} on order {order_id}]")
    return "Refunded."


@function_tool
def send_email(to: str, body: str) -> str:
    """Send an email."""
    print(f"[sent to {to}: {body}]")
    return "Sent."
