"""An agent on the A2A SDK, under /rpc, /rest and, in version 0.3, /old."""

import sys

import uvicorn
from a2a.helpers import new_data_part, new_task_from_user_message, new_text_message, new_text_part
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes, create_rest_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard, AgentInterface
from starlette.applications import Starlette


class Shop(AgentExecutor):
    """Answers with all that was said in the conversation, in the way that the last message names."""

    def __init__(self) -> None:
        self.said: dict[str, list[str]] = {}

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        text = context.get_user_input()
        self.said.setdefault(context.context_id, []).append(text)
        reply = " | ".join(self.said[context.context_id])
        if text == "message":
            await event_queue.enqueue_event(new_text_message(reply, context_id=context.context_id))
            return
        if not context.current_task:
            await event_queue.enqueue_event(new_task_from_user_message(context.message))
        task = TaskUpdater(event_queue, context.task_id, context.context_id)
        if text == "ask":
            await task.requires_input(task.new_agent_message([new_text_part("Which order?")]))
        elif text == "fail":
            await task.failed(task.new_agent_message([new_text_part("the model is down")]))
        else:
            await task.add_artifact([new_data_part({"code": "heron-4410"}) if "code" in text else new_text_part(reply)])
            await task.complete()

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        raise NotImplementedError


routes = []
for path, binding, version in (("/rpc", "JSONRPC", "1.0"), ("/old", "JSONRPC", "0.3"), ("/rest", "HTTP+JSON", "1.0")):
    offer = AgentInterface(url="http://inner.invalid" + path, protocol_binding=binding, protocol_version=version)
    card = AgentCard(name="shop", description="A shop.", version="1", capabilities=AgentCapabilities(), supported_interfaces=[offer])
    handler = DefaultRequestHandler(Shop(), InMemoryTaskStore(), card)
    routes += create_agent_card_routes(card, card_url=path + "/.well-known/agent-card.json")
    routes += (
        create_jsonrpc_routes(handler, path, enable_v0_3_compat=version == "0.3")
        if binding == "JSONRPC"
        else create_rest_routes(handler, path_prefix=path)
    )
uvicorn.run(Starlette(routes=routes), port=int(sys.argv[1]))
