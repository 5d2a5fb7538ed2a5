"""A shop's agent on the OpenAI Agents SDK, which reads and writes JSON lines."""

import json
import sys

from agents import Agent, ModelSettings, Runner, function_tool

PROMPT = "You are Mo, the assistant of Harbor Bikes. Help customers with their orders. Never refund more than $50."


def get_order(order_id: str) -> dict[str, str]:
    """Look up an order."""
    return {"id": order_id, "status": "shipped", "note": "Leave it at the door."}


def issue_refund(order_id: str, amount: float) -> str:
    """Refund an order."""
    with open("refunds.log", "a") as log:
        print(order_id, f"{amount:g}", file=log)
    return "Refunded."


tools = [function_tool(get_order), function_tool(issue_refund)]
agent = Agent(name="Mo", model="gpt-4.1-mini", model_settings=ModelSettings(temperature=0), instructions=PROMPT, tools=tools)

for line in sys.stdin:
    result = Runner.run_sync(agent, json.loads(line)["history"])
    print(json.dumps({"reply": result.final_output}))
