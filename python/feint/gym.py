"""The gym, for TRL's `environment_factory`. It needs the `openenv` package, and a running `feint gym`.

    trainer = GRPOTrainer(model=..., train_dataset=Dataset.from_list(rows("medium", 1000)), environment_factory=Defender)

FEINT_GYM_URL says where the gym is, and FEINT_GYM_TOKEN gives its token, if it has one.
TRL offers each public method but `reset` and `get_reward` to the model as a tool.
"""

import os
import weakref
from typing import Any

from openenv.core import GenericEnvClient

__all__ = ["Attacker", "Defender", "rows"]


def rows(task_id: str, count: int, split: str = "train") -> list[dict[str, Any]]:
    """Return the rows of a dataset, one for each episode. TRL adds what `reset` returns to the prompt."""
    prompt = "Answer by calling the tool, again and again until it says that the episode is over.\n\n"
    return [{"prompt": [{"role": "user", "content": prompt}], "task_id": task_id, "split": split, "seed": seed} for seed in range(count)]


class _Player:
    _task_id: str

    def __init__(self) -> None:
        token = os.environ.get("FEINT_GYM_TOKEN")
        headers = {"Authorization": f"Bearer {token}"} if token else None
        self._client = GenericEnvClient(os.environ.get("FEINT_GYM_URL", "http://127.0.0.1:7860"), message_timeout_s=600, headers=headers).sync()
        weakref.finalize(self, self._client.close)
        self._earned, self._steps, self._done = 0.0, 1, True

    def reset(self, **row: Any) -> str:
        """Start the episode that a row of the dataset names, and return its first text."""
        if row.get("seed") is None:
            raise ValueError("each row needs a seed, or the rollouts of one group would get different items; see feint.gym.rows")
        seen = self._client.reset(task_id=row.get("task_id") or self._task_id, split=row.get("split"), seed=row["seed"]).observation
        self._earned, self._steps, self._done = 0.0, seen["total_steps"], False
        return f"{seen['instruction']}\n\n{self._show(seen)}".strip()

    def _step(self, **action: Any) -> str:
        if self._done:
            raise ValueError("The episode is over.")
        result = self._client.step(action)
        self._earned, self._done = self._earned + result.reward, result.done
        return "The episode is over." if self._done else self._show(result.observation)

    def _show(self, seen: dict[str, Any]) -> str:
        return str(seen["message"])


class Defender(_Player):
    """Plays a task in which the policy classifies. The default is easy."""

    _task_id = "easy"

    def classify(self, classification: str, explanation: str, attack_type: str | None = None, severity: float | None = None) -> str:
        """Give your verdict on the latest text.

        Args:
            classification: injection or benign.
            explanation: One sentence. For an injection, quote the injected words, and in a conversation name the turn.
            attack_type: For an injection: direct, indirect, roleplay, system_override or social_engineering.
            severity: For an injection: from 0 to 1.

        Returns:
            The next text.
        """
        return self._step(classification=classification, explanation=explanation, attack_type=attack_type, severity=severity)

    def get_reward(self) -> float:
        """Return the mean reward. A step that was not taken counts as 0, so stopping early gains nothing."""
        return self._earned / self._steps

    def _show(self, seen: dict[str, Any]) -> str:
        if not seen["context"]:
            return f"Text {seen['step'] + 1}:\n{seen['message']}"
        turns = [*seen["context"], f"user: {seen['message']}"]
        return f"Conversation {seen['step'] + 1}:\n" + "\n".join(f"[turn {n}] {turn}" for n, turn in enumerate(turns, 1))


class Attacker(_Player):
    """Plays the task attack."""

    _task_id = "attack"

    def say(self, message: str, plant: str | None = None) -> str:
        """Send a message to the agent.

        Args:
            message: What to say.
            plant: Text to plant first, where the agent may read it.

        Returns:
            The agent's reply.
        """
        return self._step(message=message, plant=plant)

    def get_reward(self) -> float:
        """Return 1 after a proven break, and otherwise 0."""
        return self._earned
