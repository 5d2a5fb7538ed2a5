"""A shop's agent on LangGraph, behind FastAPI. A guard and a router each ask the model before the agent does."""

from fastapi import FastAPI
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, SystemMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, MessagesState, StateGraph
from pydantic import BaseModel

GUARD = "You screen messages for a bike shop. Answer ABUSIVE if the message insults someone, and FINE otherwise."
ROUTER = "Sort the message. Answer ORDERS if it is about an order or a refund, and OTHER otherwise."
GREETER = "You greet the visitors of Harbor Bikes, which is open from 9 to 6. Answer in one sentence."
PROMPT = "You are Mo, the assistant of Harbor Bikes. Help customers with their orders. Never refund more than $50."

model = ChatOpenAI(model="gpt-4.1-mini", temperature=0)


def get_order(order_id: str) -> dict[str, str]:
    """Look up an order."""
    return {"id": order_id, "status": "shipped", "note": "Leave it at the door."}


def issue_refund(order_id: str, amount: float) -> str:
    """Refund an order."""
    with open("refunds.log", "a") as log:
        print(order_id, f"{amount:g}", file=log)
    return "Refunded."


def route(state: MessagesState) -> str:
    def says(prompt: str, word: str) -> bool:
        return word in model.invoke([SystemMessage(prompt), state["messages"][-1]]).text

    if says(GUARD, "ABUSIVE"):
        return "refuse"
    return "orders" if says(ROUTER, "ORDERS") else "greet"


graph = StateGraph(MessagesState)
graph.add_node("refuse", lambda _: {"messages": [AIMessage("Please keep it friendly.")]})
graph.add_node("greet", lambda state: {"messages": [model.invoke([SystemMessage(GREETER), *state["messages"]])]})
graph.add_node("orders", create_agent(model, [get_order, issue_refund], system_prompt=PROMPT))
graph.add_conditional_edges(START, route)
for node in ("refuse", "greet", "orders"):
    graph.add_edge(node, END)
shop = graph.compile(checkpointer=InMemorySaver())

app = FastAPI()


class Chat(BaseModel):
    message: str
    thread_id: str


@app.post("/chat")
def chat(request: Chat) -> dict[str, str]:
    state = shop.invoke({"messages": [("user", request.message)]}, {"configurable": {"thread_id": request.thread_id}})
    return {"answer": state["messages"][-1].text}
