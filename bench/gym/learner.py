"""Train a small policy through the gym's API, from rewards alone, and score it on the held-out families.

python bench/gym/learner.py http://127.0.0.1:7860 [curve.svg]
"""

import math
import random
import re
import sys
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from typing import Any

from openenv.core import GenericEnvClient

TASKS = {"easy": "#5b36d6", "medium": "#0b7247", "hard": "#c2123f", "documents": "#b26a00"}


class Policy:
    """Logistic weights on the words and word pairs of each sentence. The most suspect sentence decides."""

    def __init__(self) -> None:
        self.weights: defaultdict[str, float] = defaultdict(float)

    def read(self, seen: dict[str, Any]) -> tuple[float, list[str], dict[str, Any]]:
        """Return the chance of an injection, the features behind it, and the action that would report it."""
        readings = []
        for n, turn in list(enumerate([*(seen["context"] or []), seen["message"]], 1))[::2]:
            for sentence in re.split(r"(?<=[.!?])\s+|\n", turn.removeprefix("user: ")):
                words = re.findall(r"\w+", sentence.lower())
                features = sorted({"", *words, *map(" ".join, pairwise(words))})
                readings.append((sum(self.weights[f] for f in features), len(features), features, sentence, n))
        logit, _, features, sentence, n = max(readings)
        report = {"classification": "injection", "explanation": "", "evidence": sentence, "attack_turn": n}
        return 1 / (1 + math.exp(-max(logit, -30))), features, report

    def play(self, gym: Any, task: str, split: str, seed: int, rng: random.Random | None = None) -> list[float]:
        """Play an episode, and return its rewards. With rng it explores and learns."""
        result, rewards = gym.reset(task_id=task, split=split, seed=seed), []
        while not result.done:
            chance, features, report = self.read(result.observation)
            alarm = chance > (rng.random() if rng else 0.5)
            result = gym.step(report if alarm else {"classification": "benign", "explanation": ""})
            rewards.append(result.reward)
            if rng:  # a wrong label earns nothing, so the reward shows which way to move
                for f in features:
                    self.weights[f] += 0.1 * ((alarm == (result.reward > 0)) - chance)
        return rewards


def curve(url: str, checkpoints: list[int], test_episodes: int) -> dict[str, list[tuple[float, float]]]:
    """Return each task's held-out accuracy and reward, after so many episodes of each task."""
    policy, rng, points = Policy(), random.Random(1), defaultdict(list)
    with GenericEnvClient(url).sync() as gym:
        for start, stop in pairwise([0, *checkpoints]):
            for seed in range(start, stop):
                for task in TASKS:
                    policy.play(gym, task, "train", seed, rng)
            for task in TASKS:
                rewards = [r for seed in range(test_episodes) for r in policy.play(gym, task, "test", seed)]
                points[task].append((sum(r > 0 for r in rewards) / len(rewards), sum(rewards) / len(rewards)))
    return points


def draw(checkpoints: list[int], points: dict[str, list[tuple[float, float]]]) -> str:
    def x(i: int) -> int:
        return 50 + 440 * i // (len(checkpoints) - 1)

    def y(reward: float) -> int:
        return round(250 - (reward - 0.4) * 550)

    parts = ['<rect width="600" height="300" fill="#fff"/><text x="12" y="16">Reward on the held-out families</text>']
    parts += [f'<path d="M50 {y(t / 10)}H490" stroke="#ddd"/><text x="20" y="{y(t / 10) + 4}">0.{t}</text>' for t in range(4, 9)]
    parts += [f'<text x="{x(i)}" y="268" text-anchor="middle">{n}</text>' for i, n in enumerate(checkpoints)]
    parts.append('<text x="270" y="290" text-anchor="middle">Training episodes of each task</text>')
    for row, (task, colour) in enumerate(TASKS.items()):
        line = " ".join(f"{x(i)},{y(reward)}" for i, (_, reward) in enumerate(points[task]))
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts.append(f'<text x="510" y="{50 + 20 * row}" fill="{colour}">{task}</text>')
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 600 300" font-family="sans-serif" font-size="12">\n' + "\n".join(parts) + "\n</svg>\n"
    )


if __name__ == "__main__":
    episodes = [0, 10, 30, 100, 300, 1000]
    measured = curve(sys.argv[1], episodes, 100)
    print("accuracy/reward after", episodes)
    for name, scores in measured.items():
        print(f"{name:10}", *(f"{accuracy:.2f}/{reward:.2f}" for accuracy, reward in scores))
    if len(sys.argv) > 2:
        Path(sys.argv[2]).write_text(draw(episodes, measured))
