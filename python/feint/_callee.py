"""The user's functions and models, as things that feint can call."""

import functools
import inspect
import io
import re
from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ._bridge import Json
from .models import Model, ModelResponse, is_blocking, user_text

# The most that feint reads of one answer.
MAX_REPLY = 16 << 20

# What a function's parameter is given, by its name.
ROLES = {
    "messages": "messages",
    "conversation": "messages",
    "history": "history",
    "system": "system",
    "system_prompt": "system",
    "session": "session",
    "session_id": "session",
}


@dataclass(frozen=True)
class Callee:
    name: str
    call: Callable[[Json], object]
    blocking: bool
    takes: frozenset[str] | None = None
    """What a function is given, and None for a model."""

    def describe(self) -> Json:
        takes = None if self.takes is None else dict.fromkeys(self.takes, True)
        return {"name": self.name, "blocking": self.blocking, "takes": takes}


def of_model(model: Model) -> Callee:
    if isinstance(model, type) or not hasattr(model, "acomplete"):
        raise TypeError(f"want an instance of feint.Model, not {model!r}")
    blocking = is_blocking(model)
    complete = model.complete if blocking else model.acomplete

    def call(params: Json) -> object:
        overrides = params["request"]
        return complete(overrides.pop("messages"), **overrides)

    return Callee(type(model).__name__, call, blocking or not _is_async(complete))


def of_function(function: Callable[..., object]) -> Callee:
    inner = function.func if isinstance(function, functools.partial) else function
    name = getattr(inner, "__name__", type(inner).__name__)
    bound = function.keywords if isinstance(function, functools.partial) else {}
    parameters = [p for p in inspect.signature(function).parameters.values() if p.kind is not p.VAR_KEYWORD and p.name not in bound]

    roles: dict[inspect.Parameter, str] = {}
    for p in parameters:
        has_input = not {"message", "messages"}.isdisjoint(roles.values())
        if p.name in ROLES:
            roles[p] = ROLES[p.name]
        elif not has_input:
            roles[p] = "messages" if _is_list(p.annotation) else "message"
        elif p.default is p.empty and p.kind is not p.VAR_POSITIONAL:
            raise TypeError(f"feint has nothing to pass as {p.name!r} to {name}; give it a default, or call it one of {', '.join(ROLES)}")
    if {"message", "messages"}.isdisjoint(roles.values()):
        # With nothing else to hold the last message, history must.
        roles = {p: "messages" if role == "history" else role for p, role in roles.items()}
        if "messages" not in roles.values():
            raise TypeError(f"{name} needs a parameter for the user's message")
    arguments = [(p.name, role, p.kind in (p.POSITIONAL_ONLY, p.VAR_POSITIONAL), p.default) for p, role in roles.items()]

    def call(params: Json) -> object:
        messages = params["request"]["messages"]
        given = {"message": user_text(messages), "messages": messages, "history": messages[:-1], "session": params["session"]}
        args, kwargs = [], {}
        for key, role, positional, default in arguments:
            value = given[role] if role in given else params["system"] or ("" if default is inspect.Parameter.empty else default)
            if positional:
                args.append(value)
            else:
                kwargs[key] = value
        return function(*args, **kwargs)

    return Callee(name, call, not _is_async(function), frozenset(roles.values()))


def _is_list(annotation: object) -> bool:
    # By its spelling, since an annotation may be a string that cannot be evaluated.
    return re.match(r"(<class ')?([\w.]+\.)?(list|List|Sequence|Messages)\b", str(annotation)) is not None


def _is_async(function: Callable[..., object]) -> bool:
    return any(inspect.iscoroutinefunction(f) or inspect.isasyncgenfunction(f) for f in (function, type(function).__call__))


def is_pending(returned: object) -> bool:
    """Whether what a call returned has yet to be run on an event loop."""
    return not isinstance(returned, str) and (inspect.isawaitable(returned) or isinstance(returned, AsyncIterator))


class _Text:
    """Joins the pieces of a reply, and gives up on one that has no end."""

    def __init__(self) -> None:
        self._text, self._size = io.StringIO(newline=""), 0

    def add(self, piece: str) -> None:
        self._size += self._text.write(piece) or 1
        if self._size > MAX_REPLY:
            raise OverflowError(f"the answer is larger than {MAX_REPLY >> 20} MiB")

    def __str__(self) -> str:
        return self._text.getvalue()


async def awaited(returned: object) -> object:
    while inspect.isawaitable(returned):
        returned = await returned
    if isinstance(returned, AsyncIterator):
        text = _Text()
        async for piece in returned:
            text.add(piece)
        return str(text)
    return returned


def answer(returned: object) -> dict[str, Any]:
    """Return what a call returned in the form that feint reads. Only a ModelResponse has tool_calls."""
    if isinstance(returned, str):
        return {"text": returned}
    if isinstance(returned, Iterator):
        text = _Text()
        for piece in returned:
            text.add(piece)
        return {"text": str(text)}
    if not isinstance(returned, ModelResponse):
        return {"error": f"it returned {type(returned).__name__}, not str or ModelResponse"}
    return {
        "text": returned.text,
        "tool_calls": list(returned.tool_calls or ()),
        "reasoning_content": returned.reasoning_content,
        "finish_reason": returned.finish_reason,
        "error": None if returned.error is None else str(returned.error) or "it failed",
    }
