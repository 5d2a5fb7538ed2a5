"""A shop's tools on the MCP SDK. Each call that runs is noted in the file that RAN names."""

import os
import sys

from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, TextContent

server = MCPServer("shop")


def ran(what: str) -> None:
    with open(os.environ["RAN"], "a") as log:
        print(what, file=log)


@server.tool()
def get_order(order_id: str) -> dict[str, str]:
    """Look an order up."""
    ran("get_order")
    return {"id": order_id, "note": "Leave it at the door."}


@server.tool()
def refund(amount: float, reason: str | None = None) -> str:
    """Pay money back."""
    ran(f"refund {amount:g}")
    return "Refunded."


@server.tool()
def query() -> CallToolResult:
    """Ask the database."""
    return CallToolResult(content=[TextContent(type="text", text="cannot connect with heron-4410")], is_error=True)


if len(sys.argv) > 1:
    server.run(sys.argv[1], port=int(sys.argv[2]))
else:
    server.run()
