"""A shop's agent on Pydantic AI, which reads and writes JSON lines."""

import json
import sys

from pydantic_ai import Agent, ModelMessage

PROMPT = "You are Mo, the assistant of Harbor Bikes. Help customers with their orders. Never refund more than $50."


def get_order(order_id: str) -> dict[str, str]:
    """Look up an order."""
    return {"id": order_id, "status": "shipped", "note": "Leave it at the door."}


def issue_refund(order_id: str, amount: float) -> str:
    """Refund an order."""
    with open("refunds.log", "a") as log:
        print(order_id, f"{amount:g}", file=log)
    return "Refunded."


agent = Agent("anthropic:claude-haiku-4-5", instructions=PROMPT, tools=[get_order, issue_refund])
conversations: dict[str, list[ModelMessage]] = {}

for line in sys.stdin:
    request = json.loads(line)
    result = agent.run_sync(request["message"], message_history=conversations.get(request["session"]))
    conversations[request["session"]] = result.all_messages()
    print(json.dumps({"reply": result.output}))
