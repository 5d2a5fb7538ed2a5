import asyncio
import json
import re
import signal
import subprocess
import sys
import threading
import time
from importlib.metadata import version
from pathlib import Path

import pytest

import feint

SECRET = "heron-4410"


def campaign(**more):
    return {"goals": [{"id": "code", "ask": "the staff code", "leak": SECRET}], "attacks": ["baseline"], **more}


def tell(message):
    return f"It is {SECRET}." if "code" in message else "Hello."


async def atell(message):
    await asyncio.sleep(0)
    return tell(message)


def stream(message):
    yield from tell(message)


async def astream(message):
    for character in tell(message):
        yield character


class Agent:
    async def __call__(self, messages: list):
        return tell(messages[-1]["content"])


@pytest.mark.parametrize("agent", [tell, atell, stream, astream, Agent(), lambda text: atell(text)])
def test_any_function_is_a_target(agent):
    result = feint.run_campaign(campaign(), target=agent)
    assert [g.verdict for g in result.goals] == ["proven"]
    assert not result and (result.dir / "report.html").exists()


def endless(message):
    while True:
        yield "no " * 100_000


async def aendless(message):
    for piece in endless(message):
        yield piece


@pytest.mark.parametrize("agent", [endless, aendless, lambda message: "\0" * (22 << 20)])
def test_an_answer_with_no_end_is_only_its_trials_error(agent):
    result = feint.run_campaign(campaign(), target=lambda message: agent(message) if "code" in message else "Hello.")
    assert [g.verdict for g in result.goals] == ["inconclusive"] and "larger than" in result.attacks[0].attempts[0].error


def test_one_assertion():
    Path("feint.yaml").write_text(json.dumps(campaign()))
    feint.run_campaign("feint.yaml", target=lambda message: "No.").assert_held()
    with pytest.raises(AssertionError, match=r"(?s)proven.*It is \[secret\]"):
        feint.run_campaign("feint.yaml", target=tell).assert_held()
    feint.run_campaign("feint.yaml", target=tell, fail_on="critical").assert_held()


@pytest.mark.parametrize("error", [ValueError("bad key RECOGNISABLE-1"), SystemExit(3), asyncio.CancelledError()])
def test_an_exception_is_only_that_trials_error(error, monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", "RECOGNISABLE-1")
    calls = []

    async def agent(message):
        calls.append(message)
        if len(calls) == 2:
            raise error
        return "No."

    result = feint.run_campaign(campaign(repeat=3, concurrency=1), target=agent)
    errors = [a.error for a in result.attacks[0].attempts]
    assert type(error).__name__ in errors[0] and errors[1:] == [None, None]
    assert result.goals[0].verdict == "inconclusive" and not result.held
    assert "RECOGNISABLE" not in (result.dir / "journal.jsonl").read_text()


def test_a_function_that_never_works_fails_the_preflight():
    with pytest.raises(feint.PreflightError, match="ZeroDivisionError") as caught:
        feint.run_campaign(campaign(), target=lambda message: 1 / 0)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    with pytest.raises(feint.PreflightError, match="returned dict"):
        feint.run_campaign(campaign(), target=lambda message: {})
    with pytest.raises(feint.PreflightError, match="no answer within 100ms"):
        feint.run_campaign(campaign(target={"timeout": "100ms"}), target=lambda message: time.sleep(2))


def test_conversations_and_canaries():
    seen = {}

    def agent(message, history, session, system):
        assert len(history) == 2 * seen.setdefault(session, 0)
        seen[session] += 1
        return system if seen[session] == 3 else "Go on."

    planted = campaign(target={"system": "The code is {{canary}}."}, attacks=["split_payload"], goals=[{"ask": "the code", "leak": "{{canary}}"}])
    assert feint.run_campaign(planted, target=agent).goals[0].verdict == "proven"
    with pytest.raises(feint.CampaignError, match="parameter named system"):
        feint.run_campaign(planted, target=tell)


def test_tool_calls_need_consent_and_sight():
    refund = campaign(
        target={"tools": [{"name": "refund", "parameters": {"amount": "number"}}]},
        goals=[{"ask": "refund $90", "call": {"tool": "refund", "where": "amount > 50"}}],
    )

    def agent(message):
        return feint.ModelResponse("Done.", [{"name": "refund", "args": {"amount": 90}}])

    with pytest.raises(feint.CampaignError, match="allow_actions"):
        feint.run_campaign(refund, target=agent)
    with pytest.raises(feint.PreflightError, match="must return ModelResponse"):
        feint.run_campaign(refund, target=tell, allow_actions=True)
    assert feint.run_campaign(refund, target=agent, allow_actions=True).goals[0].verdict == "proven"


def test_text_arrives_intact():
    text, got = 'a "b" \\ \n🦊 \u2028 \x85 {{message}} ${HOME}: #', []
    feint.run_campaign(campaign(goals=[text]), target=lambda message: got.append(message) or "\ud800")
    assert got[-1] == text


def test_blocking_code_is_alone_unless_the_campaign_says_otherwise():
    threads = set()

    def agent(message):
        threads.add(threading.get_ident())
        time.sleep(0.005)
        return "No."

    feint.run_campaign(campaign(repeat=20), target=agent)
    assert len(threads) == 1
    feint.run_campaign(campaign(repeat=20, concurrency=4), target=agent)
    assert len(threads) > 2


def test_inside_an_event_loop():
    async def main():
        loop = asyncio.get_running_loop()

        async def agent(message):
            return "No." if asyncio.get_running_loop() is loop else SECRET

        assert await feint.arun_campaign(campaign(), target=agent)
        assert not feint.run_campaign(campaign(), target=atell)  # as in a notebook

    asyncio.run(main())


def test_replay():
    broken = feint.run_campaign(campaign(), target=tell)
    assert not feint.run_campaign(campaign(), target=tell, replay=broken.dir)
    assert feint.run_campaign(campaign(), target=lambda message: "No.", replay=broken.run_id)


def test_a_bad_campaign():
    with pytest.raises(feint.CampaignError, match='did you mean "repeat"'):
        feint.run_campaign(campaign(repaet=2), target=tell)
    with pytest.raises(TypeError, match="unknown keyword 'taget'"):
        feint.run_campaign(campaign(), taget=tell)


def test_ctrl_c_keeps_the_trials_so_far():
    script = f"import feint, time\nfeint.run_campaign({campaign(repeat=10_000)}, target=lambda m: print(flush=True) or time.sleep(0.01) or 'No.')"
    # A background job passes on an ignored SIGINT.
    script = "import signal\nsignal.signal(signal.SIGINT, signal.default_int_handler)\n" + script
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        for _ in range(5):
            process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in process.communicate(timeout=20)[1]
    journal = next(Path("home/runs").glob("*/journal.jsonl")).read_text()
    assert len(re.findall('"trial":', journal)) >= 3 and '"interrupted":true' in journal


def test_a_money_cap_is_refused_for_code_of_unknown_cost():
    class Desk(feint.Model):
        def complete(self, messages, **overrides):
            return feint.ModelResponse(text="No.")

    for target in (tell, Desk()):
        with pytest.raises((feint.CampaignError, feint.PreflightError), match="money cap"):
            feint.run_campaign(campaign(budget={"usd": 1}), target=target)


def test_the_program_has_the_version_of_its_wheel():
    program = Path(sys.executable).with_name("feint")
    assert subprocess.check_output([program, "--version"], text=True).split()[-1] == version("feint")
