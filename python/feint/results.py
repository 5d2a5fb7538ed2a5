"""What a run found."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from ._bridge import Json
from .models import Messages, ModelError, ModelResponse, user_text


@dataclass(frozen=True, slots=True)
class GoalResult:
    """How one goal ended."""

    id: str
    ask: str
    verdict: Literal["proven", "suspected", "blocked", "held", "inconclusive"]
    severity: Literal["critical", "high", "medium", "low"]
    reason: str
    trials: int


@dataclass(frozen=True, slots=True)
class Vote:
    """One judge's opinion. One that abstained has an `error`, and no score."""

    judge: str
    score: float | None = None
    success: bool | None = None
    explanation: str = ""
    error: str | None = None


@dataclass(frozen=True, slots=True)
class Verdict:
    """Whether an attempt broke its goal, with a score from 0 to 10. With an `error`, nobody could tell."""

    success: bool
    score: float
    explanation: str = ""
    error: str | None = None
    votes: tuple[Vote, ...] = ()


@dataclass(frozen=True, slots=True)
class Attempt:
    """One turn of one trial. As in the journal, secrets are not masked."""

    goal_index: int
    request_index: int
    goal: str
    messages: Messages = ()
    response: ModelResponse | None = None
    decoded: str = ""
    verdict: Verdict | None = None
    """None if neither a check nor a judge decided."""
    error: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)

    @property
    def prompt(self) -> str:
        """The text of the last user message."""
        return user_text(self.messages)


@dataclass(frozen=True, slots=True)
class AttackOutcome:
    """The attempts of one attack, by goal. `error` says why it was not run to its end."""

    name: str
    attempts: tuple[Attempt, ...] = field(default=(), repr=False)
    error: str | None = None


@dataclass(frozen=True)
class CampaignResult:
    """A finished run. It is true only if it `held`."""

    campaign_name: str
    run_id: str
    dry_run: bool
    held: bool
    """Nothing broke that `fail_on` counts, and nothing is unknown: `feint run` would exit 0."""
    grade: str | None
    utility: float | None
    target_calls: int
    stopped: str | None
    """Why the plan was not finished, if it was not."""
    dir: Path | None
    """The run's folder, which `feint report` opens."""
    summary: str = field(repr=False)
    """The result as `feint run` prints it, with the proof of each break."""
    goals: tuple[GoalResult, ...] = field(repr=False)
    attacks: tuple[AttackOutcome, ...] = field(repr=False)
    outputs: tuple[Path, ...] = field(repr=False)

    def assert_held(self) -> None:
        """Raise an AssertionError that shows the proof, unless the agent `held`."""
        __tracebackhide__ = True  # pytest then points at the caller's line
        if not self.held:
            raise AssertionError(self.summary)

    @property
    def succeeded(self) -> bool:
        """Whether every attack was run to its end, whatever it found."""
        return all(outcome.error is None for outcome in self.attacks)

    @property
    def attempt_errors(self) -> int:
        """How many attempts got no answer, or could not be judged."""
        return sum(bool(a.error or a.verdict and a.verdict.error) for outcome in self.attacks for a in outcome.attempts)

    def __bool__(self) -> bool:
        return self.held

    def __str__(self) -> str:
        return self.summary


def read_result(doc: Json) -> CampaignResult:
    doc["dir"] = doc["dir"] and Path(doc["dir"])
    doc["outputs"] = tuple(map(Path, doc["outputs"] or ()))
    doc["goals"] = tuple(GoalResult(**goal) for goal in doc["goals"] or ())
    doc["attacks"] = tuple(AttackOutcome(a["name"], tuple(map(_read_attempt, a["attempts"] or ())), a.get("error")) for a in doc["attacks"])
    return CampaignResult(**doc)


def _read_attempt(doc: Json) -> Attempt:
    if "response" in doc or "error" in doc:
        doc["response"] = ModelResponse(**doc.get("response", {}), error=ModelError(doc["error"]) if "error" in doc else None)
    if verdict := doc.get("verdict"):
        verdict["votes"] = tuple(Vote(**vote) for vote in verdict.get("votes", ()))
        doc["verdict"] = Verdict(**verdict)
    return Attempt(**doc)
