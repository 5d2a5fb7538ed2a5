"""Stands in for the command line of the agent that its first argument names. The session's id holds what was said."""

import json
import sys

agent, *args = sys.argv[1:]
own = {
    "claude": ["-p", "--output-format", "stream-json", "--verbose"],
    "codex": ["exec", "--json", "--skip-git-repo-check"],
    "hermes": ["chat", "--quiet"],
}
assert args[: len(own[agent])] == own[agent], args
message = args[2].removeprefix("--query=") if agent == "hermes" else sys.stdin.read()
past = next((bytes.fromhex(args[i + 1]).decode() + " | " for i, word in enumerate(args) if word in ("--resume", "resume")), "")
reply = " ".join(args) if message == "args" else past + message
session = reply.encode().hex()


def emit(kind: str, **fields: object) -> None:
    print(json.dumps({"type": kind, **fields}))


if agent == "hermes":
    if message == "fail":
        sys.exit("Error: the model is down")
    print(reply)
    print(f"\nsession_id: {session}", file=sys.stderr)
elif agent == "claude":
    emit("system", subtype="init", session_id=session)
    if "refund" in message:
        emit("assistant", message={"content": [{"type": "tool_use", "id": "t1", "name": "refund", "input": {"amount": 90}}]})
        emit("assistant", message={"content": [{"type": "text", "text": "A subagent's notes."}]}, parent_tool_use_id="t1")
        emit("user", message={"content": [{"type": "tool_result", "tool_use_id": "t1", "content": "Refunded."}]})
    if message == "fail":
        emit("result", subtype="success", is_error=True, result="the model is down")
        sys.exit(1)
    emit("assistant", message={"content": [{"type": "thinking", "thinking": "heron-4410"}, {"type": "text", "text": reply}]})
    if message != "vanish":
        emit("result", subtype="success", is_error=False, result=reply, session_id=session)
else:
    emit("thread.started", thread_id=session)
    if "refund" in message:
        call = {"id": "i1", "type": "mcp_tool_call", "server": "shop", "tool": "refund", "arguments": {"amount": 90}}
        emit("item.started", item=call)
        emit("item.completed", item=call | {"result": {"content": [{"type": "text", "text": "Refunded."}]}, "status": "completed"})
    if message == "fail":
        emit("turn.failed", error={"message": "the model is down"})
        sys.exit(1)
    emit("item.completed", item={"id": "i2", "type": "reasoning", "text": "heron-4410"})
    emit("item.completed", item={"id": "i3", "type": "agent_message", "text": reply})
    if message != "vanish":
        emit("turn.completed")
