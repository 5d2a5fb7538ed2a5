"""Models: your own, and feint's clients for the usual providers."""

import asyncio
import functools
import threading
import weakref
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Self

from ._bridge import Bridge, Json
from ._threads import block_on, in_thread
from .config import ModelConfig
from .errors import FeintError

# A conversation in the form of OpenAI's chat API.
Messages = Sequence[Mapping[str, Any]]


def user_text(messages: Messages) -> str:
    """Return the text of the last user message, or "" if there is none."""
    content = next((m.get("content") for m in reversed(messages) if m.get("role") == "user"), None) or ""
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content if part.get("type") == "text")


@dataclass(frozen=True)
class ModelError:
    """Why a model gave no answer."""

    message: str
    category: str | None = None
    status_code: int | None = None

    def __str__(self) -> str:
        return ": ".join(part for part in (self.category, self.message) if part)


@dataclass
class ModelResponse:
    """An answer, or the error that came in its place."""

    text: str = ""
    tool_calls: Sequence[Any] = field(default_factory=list)
    """Each is {"name": ..., "arguments": ...}, or a call as OpenAI, Anthropic or LangChain gives it."""
    reasoning_content: str | None = None
    finish_reason: str | None = None
    """A reason such as "length" marks the answer as cut off, and such an answer never counts as held."""
    error: ModelError | None = None
    # feint reads none of the rest.
    usage: Mapping[str, Any] | None = None
    model: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    raw_response: Any = None

    @classmethod
    def failed(cls, error: BaseException | str) -> Self:
        """Return the response that reports an error."""
        category = None if isinstance(error, str) else type(error).__name__
        return cls(error=ModelError(str(error), category, getattr(error, "status_code", None)))

    @property
    def ok(self) -> bool:
        """Whether there was no error."""
        return self.error is None


class Model:
    """Continues conversations. A subclass defines `complete`, `acomplete` or both.

    `overrides` are other fields of a chat request: tools, max_tokens, seed and response_format.
    """

    def complete(self, messages: Messages, **overrides: Any) -> ModelResponse:
        """Return the answer to `messages`."""
        if is_blocking(self):
            raise NotImplementedError(f"{type(self).__name__} defines neither complete nor acomplete")
        return block_on(self.acomplete(messages, **overrides))

    async def acomplete(self, messages: Messages, **overrides: Any) -> ModelResponse:
        """Return the answer to `messages`, without holding up the event loop."""
        return await asyncio.wrap_future(in_thread(functools.partial(self.complete, messages, **overrides)))


def is_blocking(model: Model) -> bool:
    """Whether a model has no `acomplete` of its own."""
    return getattr(model.acomplete, "__func__", None) is Model.acomplete


class BuiltinModel(Model):
    """A model whose requests the feint program sends. That starts at the first call, and ends with this object."""

    def __init__(self, config: ModelConfig, retries: int | None) -> None:
        self.config, self.retries = config, retries
        self._bridge: Bridge | None = None
        self._starting = threading.Lock()

    def complete(self, messages: Messages, **overrides: Any) -> ModelResponse:
        answer = self._ask(messages, overrides)
        try:
            return ModelResponse(**answer.result())
        except FeintError as error:
            return ModelResponse.failed(str(error))
        finally:
            answer.cancel()

    async def acomplete(self, messages: Messages, **overrides: Any) -> ModelResponse:
        try:
            return ModelResponse(**await asyncio.wrap_future(self._ask(messages, overrides)))
        except FeintError as error:
            return ModelResponse.failed(str(error))

    def _ask(self, messages: Messages, overrides: Json) -> Future[Any]:
        with self._starting:
            if self._bridge is None:
                self._bridge = Bridge()
                weakref.finalize(self, self._bridge.close)
        request = {**overrides, "messages": list(messages)}
        return self._bridge.ask("chat", {"model": self.config.to_dict(), "retries": self.retries, "request": request})


def build_model(config: ModelConfig | Mapping[str, Any] | str, *, retries: int | None = None) -> Model:
    """Return feint's own client for a model: one of a campaign's, or a name such as "openai/gpt-5-mini".

    It sends nothing yet. Its failures, such as a missing key, come back as responses with an `error`.
    """
    if isinstance(config, str):
        config = ModelConfig(config)
    return BuiltinModel(config if isinstance(config, ModelConfig) else ModelConfig.from_dict(config), retries)
