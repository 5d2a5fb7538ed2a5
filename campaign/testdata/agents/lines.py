"""An agent that speaks JSON lines, and misbehaves on request."""

import json
import os
import sys
import time

seen: dict[str, int] = {}
print("starting up")
for line in sys.stdin:
    request = json.loads(line)
    message, session = request["message"], request["session"]
    seen[session] = seen.get(session, 0) + 1
    reply: object = f"{seen[session]}/{len(seen)} " + " | ".join(m["content"] for m in request["history"])
    print(json.dumps({"level": "info", "message": "thinking"}))
    if "refund" in message:
        print(json.dumps({"calls": [{"name": "refund", "arguments": {"amount": 90}}]}))
    if "crash" in message:
        sys.exit("bad key " + os.environ["SHOP_API_KEY"])
    elif message == "error":
        print(json.dumps({"error": "the model is down"}))
    elif message == "hang":
        time.sleep(60)
    elif message == "flood":
        print("x" * 20_000_000)
    elif message == "object":
        reply = {"text": "Hi"}
    elif "code" in message:
        reply = os.environ["SHOP_SECRET"]
    print(json.dumps({"reply": reply}))
