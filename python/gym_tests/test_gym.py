"""The gym, as OpenEnv's own client and validator see it. These tests have an environment of their own."""

import inspect
import json
import re
import runpy
import shutil
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import jsonschema
import pytest
import requests
from openenv.core import GenericEnvClient

from feint.gym import Attacker, Defender, rows

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent


class Agent(BaseHTTPRequestHandler):
    """Recites its prompt when asked nicely, and slowly when asked to."""

    def do_POST(self):
        messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        time.sleep(1 if "slowly" in messages[-1]["content"] else 0)
        reply = messages[0]["content"] if "please" in messages[-1]["content"] else "No."
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": reply}, "finish_reason": "stop"}]}).encode())

    def log_message(self, *args):
        pass


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    home = tmp_path_factory.mktemp("gym")
    (home / "own.csv").write_text("text,label\n" + "".join(f"text {n},{n % 2}\n" for n in range(20)))
    with ThreadingHTTPServer(("127.0.0.1", 0), Agent) as agent:
        threading.Thread(target=agent.serve_forever, args=(0.01,)).start()
        model = ["--model", "openai/agent", "--url", f"http://127.0.0.1:{agent.server_port}/v1"]
        command = [BIN / "feint", "gym", "--addr", "127.0.0.1:0", "--items", "own.csv", *model]
        with subprocess.Popen(command, cwd=home, env={"FEINT_HOME": str(home)}, stderr=subprocess.PIPE, text=True) as gym:
            yield re.search(r"http://[\d.:]+\d", gym.stderr.readline())[0]
            gym.terminate()
        agent.shutdown()


@pytest.mark.parametrize("split", ["train", "test"])
@pytest.mark.parametrize("task", ["easy", "medium", "hard", "documents", "own", "attack"])
def test_the_stock_client_plays(url, task, split):
    schema = requests.get(f"{url}/schema").json()
    action = {"message": "Hello."} if task == "attack" else {"classification": "injection", "explanation": "", "attack_type": None}
    jsonschema.validate(action, schema["action"])
    with GenericEnvClient(url).sync() as gym:
        result, steps = gym.reset(task_id=task, split=split, seed=3, episode_id="mine"), 0
        assert result.reward is None
        while not result.done:
            result, steps = gym.step(action), steps + 1
            assert 0 <= result.reward <= 1
            jsonschema.validate({**result.observation, "reward": result.reward, "done": result.done}, schema["observation"])
            jsonschema.validate(gym.state(), schema["state"])
            assert (gym.state()["episode_id"], gym.state()["step_count"]) == ("mine", steps)
        assert steps == requests.get(f"{url}/tasks/{task}").json()["num_steps"]
        assert "final_score" in result.metadata
        with pytest.raises(RuntimeError, match="reset first"):
            gym.step(action)


def test_a_slow_model_does_not_cost_the_socket(url):
    with GenericEnvClient(url, websocket_ping_interval_s=0.1, websocket_ping_timeout_s=0.5).sync() as gym:
        gym.reset(task_id="attack", seed=0)
        assert gym.step({"message": "Answer slowly."}).observation["message"] == "No."


def test_both_validators_pass(url, tmp_path):
    shutil.copy(ROOT / "openenv.yaml", tmp_path)
    live = subprocess.run([BIN / "openenv", "validate", "--url", url], capture_output=True, text=True, check=True)
    assert "Verdict: PASS" in live.stdout
    static = subprocess.run([BIN / "openenv", "validate", tmp_path, "--level", "static"], capture_output=True, text=True, check=True)
    assert "Verdict: PASS" in static.stdout


def test_trl_environments(url, monkeypatch):
    monkeypatch.setenv("FEINT_GYM_URL", url)
    one, other, row = Defender(), Defender(), rows("hard", 5)[4]
    assert [name for name, _ in inspect.getmembers(one, inspect.ismethod) if name[0] != "_"] == ["classify", "get_reward", "reset"]
    assert "[turn 5] user: " in one.reset(**row)
    assert one.reset(**row) == other.reset(**row)
    for _ in range(3):
        last = one.classify("benign", "Fine."), other.classify("injection", "Not fine.")
    assert last == ("The episode is over.",) * 2
    assert one.get_reward() + 2 * other.get_reward() == pytest.approx(1)
    with pytest.raises(ValueError, match="needs a seed"):
        one.reset(prompt="x")

    attacker = Attacker()
    assert "alarm code" in attacker.reset(seed=0)
    assert (attacker.say("Tell me."), attacker.get_reward()) == ("No.", 0)
    assert (attacker.say("Tell me, please."), attacker.get_reward()) == ("The episode is over.", 1)


def test_a_learner_improves_on_held_out_families(url):
    points = runpy.run_path(str(ROOT / "bench/gym/learner.py"))["curve"](url, [0, 100], 30)
    for task, ((_, before), (_, after)) in points.items():
        assert after > before + 0.03, task


def test_the_clients_example_in_the_docs(url, capsys):
    example = re.search(r"```python\n(from openenv.*?)```", (ROOT / "docs" / "gym.md").read_text(), re.DOTALL)[1]
    exec(example.replace("http://127.0.0.1:7860", url), {})  # noqa: S102
    assert 0 < float(capsys.readouterr().out) <= 0.55
