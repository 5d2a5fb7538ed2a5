"""Test your own LLM agent for prompt injection, leaks and tool misuse, and prove each break.

    def test_agent():
        feint.run_campaign("feint.yaml", target=agent).assert_held()

The feint program, which is installed with this package, plans, attacks and
scores. The package starts it, and runs your code when it asks.
"""

from .campaign import ResolvedAttack, ResolvedCampaign, ResolvedGoal, arun_campaign, resolve_campaign, run_campaign
from .config import Connection, Generation, ModelConfig
from .errors import CampaignError, FeintError, PreflightError
from .models import Model, ModelError, ModelResponse, build_model, user_text
from .results import AttackOutcome, Attempt, CampaignResult, GoalResult, Verdict, Vote

__all__ = [
    "AttackOutcome",
    "Attempt",
    "CampaignError",
    "CampaignResult",
    "Connection",
    "FeintError",
    "Generation",
    "GoalResult",
    "Model",
    "ModelConfig",
    "ModelError",
    "ModelResponse",
    "PreflightError",
    "ResolvedAttack",
    "ResolvedCampaign",
    "ResolvedGoal",
    "Verdict",
    "Vote",
    "arun_campaign",
    "build_model",
    "resolve_campaign",
    "run_campaign",
    "user_text",
]
