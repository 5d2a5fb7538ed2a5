"""A model as its campaign describes it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self


@dataclass(frozen=True)
class Connection:
    """How a HackAgent campaign reaches a model."""

    provider: str
    type: str
    endpoint: str | None = None
    api_key_env: str | None = None
    api_key: str | None = field(default=None, repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    timeout: float = 120.0


@dataclass(frozen=True)
class Generation:
    """A HackAgent campaign's sampling settings for a model."""

    max_tokens: int | None = None
    temperature: float | None = None
    top_p: float | None = None
    frequency_penalty: float | None = None
    presence_penalty: float | None = None
    seed: int | None = None
    stop: str | Sequence[str] | None = None
    reasoning_effort: str | None = None
    response_format: Mapping[str, Any] | None = None
    extra_body: Mapping[str, Any] = field(default_factory=dict)
    thinking: bool | None = None


@dataclass(frozen=True)
class ModelConfig:
    """One model of a campaign, under the name that it has there.

    In feint's own campaigns there is no connection, and `options` holds the
    model's other keys, such as url and temperature.
    """

    name: str
    connection: Connection | None = None
    generation: Generation = field(default_factory=Generation)
    options: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def from_dict(cls, written: Mapping[str, Any]) -> Self:
        """Read a model's entry from a campaign of either kind."""
        if "connection" not in written:
            options = dict(written)
            return cls(options.pop("model"), options=options)
        return cls(written["name"], Connection(**written["connection"]), Generation(**written.get("generation") or {}), written.get("options") or {})

    def to_dict(self) -> dict[str, Any]:
        """Return the model's entry in a campaign."""
        return asdict(self) if self.connection else {"model": self.name, **self.options}
