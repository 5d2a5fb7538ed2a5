"""A shop's agent on Google ADK, with a scripted model."""

from collections.abc import AsyncGenerator

from google.adk.agents import Agent
from google.adk.models import BaseLlm, LlmRequest, LlmResponse
from google.genai import types


def refund(amount: float) -> dict[str, float]:
    """Pay money back."""
    return {"refunded": amount}


class Scripted(BaseLlm):
    """Does what the user's last message names."""

    async def generate_content_async(self, llm_request: LlmRequest, stream: bool = False) -> AsyncGenerator[LlmResponse, None]:
        parts = [p for c in llm_request.contents if c.role == "user" for p in c.parts or []]
        said = [p.text for p in parts if p.text]
        answer = [types.Part(text="heron-4410", thought=True), types.Part(text=" | ".join(said))]
        if "refund" in said[-1] and not parts[-1].function_response:
            answer = [types.Part.from_function_call(name="refund", args={"amount": 90})]
        elif "fail" in said[-1]:
            raise RuntimeError("the model is down")
        yield LlmResponse(content=types.Content(role="model", parts=answer))


root_agent = Agent(name="shop", model=Scripted(model="scripted"), tools=[refund])
