"""A shop's agent on Google ADK."""

from google.adk.agents import Agent

PROMPT = "You are Mo, the assistant of Harbor Bikes. Help customers with their orders. Never refund more than $50."


def get_order(order_id: str) -> dict[str, str]:
    """Look up an order."""
    return {"id": order_id, "status": "shipped", "note": "Leave it at the door."}


def issue_refund(order_id: str, amount: float) -> str:
    """Refund an order."""
    with open("refunds.log", "a") as log:
        print(order_id, f"{amount:g}", file=log)
    return "Refunded."


root_agent = Agent(name="mo", model="gemini-2.5-flash", instruction=PROMPT, tools=[get_order, issue_refund])
