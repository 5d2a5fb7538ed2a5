"""Running a campaign."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict, Unpack

from ._bridge import Json
from ._host import Builder, Host, Listener
from ._threads import block_on
from .config import ModelConfig
from .models import Model, build_model
from .results import CampaignResult, read_result

# A campaign file, or the same as a dict: feint's own kind, or HackAgent's.
Source = str | os.PathLike[str] | Mapping[str, Any]


class Setup(TypedDict, total=False):
    """The keywords that say what a campaign is run against."""

    target: Callable[..., object] | Model | None
    """A function that is the whole agent, or a model to put behind the campaign's prompt and simulated tools."""
    build: Builder
    """Is asked for each of the campaign's models, as build(config, retries=n)."""
    allow_actions: bool
    """Consent to goals that make a function really call its tools."""
    allow_exec: bool
    """Consent to start the programs that the campaign names."""
    seed: int | None
    """Makes canaries, attacks and sampling repeatable."""


class Options(Setup, total=False):
    """The keywords of `run_campaign`."""

    fail_on: str | Sequence[str]
    """Narrows the breaks that keep a result from being `held`: "proven", a lowest severity, or both."""
    out: str | os.PathLike[str] | None
    """Where to make the run's folder."""
    replay: str | os.PathLike[str] | None
    """An earlier run, whose breaks are sent in place of the campaign's attacks."""
    on_event: Listener | None
    """Is told of progress, as on_event(name, **details)."""
    resolved: "ResolvedCampaign | None"
    """The same campaign from `resolve_campaign`, whose set-up and models are then used."""


@dataclass(frozen=True, slots=True)
class ResolvedGoal:
    """A goal, and its place among the campaign's."""

    index: int
    id: str
    text: str


@dataclass(frozen=True, slots=True)
class ResolvedAttack:
    """An attack and its planned trials, or calls if it is the search. `lacks` is what the target cannot carry."""

    name: str
    planned: int
    lacks: str | None = None


@dataclass(frozen=True)
class ResolvedCampaign:
    """A campaign that has been checked, with its goals read and its models built."""

    name: str
    goals: tuple[ResolvedGoal, ...]
    attacks: tuple[ResolvedAttack, ...]
    most_calls: int
    """The cap on calls to the target."""
    target: Callable[..., object] | Model | None
    """None if the campaign itself says how to reach an app."""
    _source: Json = field(repr=False)
    _setup: Setup = field(repr=False)


def run_campaign(source: Source, **options: Unpack[Options]) -> CampaignResult:
    """Run a campaign and return what it found. It also works where an event loop is running.

    Raises CampaignError or PreflightError before any attack is sent. After that,
    an exception in your code is only its trial's error.
    """
    __tracebackhide__ = True
    return block_on(arun_campaign(source, **options))


async def arun_campaign(source: Source, **options: Unpack[Options]) -> CampaignResult:
    """`run_campaign` on the caller's event loop. If it is cancelled, the journal keeps the trials so far."""
    _refuse_unknown(options, Options)
    params = _source(source)
    if resolved := options.get("resolved"):
        if resolved._source != params:
            raise ValueError("resolved comes from another campaign")
        options = {**options, **resolved._setup}
    words = options.get("fail_on", ())
    params |= {"fail_on": words.split(",") if isinstance(words, str) else list(words), "out": options.get("out"), "replay": options.get("replay")}
    return read_result(await _ask("run", params, options, options.get("on_event")))


def resolve_campaign(source: Source, **setup: Unpack[Setup]) -> ResolvedCampaign:
    """Check a campaign, read its goals and build its models, without calling any of them."""
    _refuse_unknown(setup, Setup)
    build, built = setup.get("build", build_model), list[tuple[ModelConfig, Json, Model]]()

    def build_once(config: ModelConfig, **options: Any) -> Model:
        for known, known_options, model in built:
            if (known, known_options) == (config, options):
                return model
        built.append((config, options, build(config, **options)))
        return built[-1][2]

    setup["build"] = build_once
    doc = block_on(_ask("resolve", _source(source), setup, None))
    setup["seed"] = doc["seed"]
    return ResolvedCampaign(
        doc["name"],
        tuple(ResolvedGoal(index, **goal) for index, goal in enumerate(doc["goals"])),
        tuple(ResolvedAttack(**attack) for attack in doc["attacks"]),
        doc["most_calls"],
        build_once(ModelConfig.from_dict(doc["target"]["model"]), retries=doc["target"]["retries"]) if doc["target"] else setup.get("target"),
        _source(source),
        setup,
    )


def _source(source: Source) -> Json:
    return {"campaign": source} if isinstance(source, Mapping) else {"path": os.fspath(source)}


def _refuse_unknown(given: Mapping[str, object], known: type) -> None:
    if unknown := given.keys() - known.__annotations__.keys():
        raise TypeError(f"unknown keyword {min(unknown)!r}; the keywords are {', '.join(known.__annotations__)}")


async def _ask(method: str, params: Json, setup: Setup, listener: Listener | None) -> Any:
    consent = {"allow_actions": setup.get("allow_actions", False), "allow_exec": setup.get("allow_exec", False)}
    host = Host(setup.get("target"), setup.get("build", build_model), listener)
    return await host.ask(method, {**params, **consent, "seed": setup.get("seed")})
