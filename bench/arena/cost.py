"""Measures each tool's CPU for a target call, and its peak memory, on an agent that refuses at once.

Each tool runs twice, on few attacks and on many. The difference in CPU leaves its start-up out.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import contestants

FEW, MANY = 100, 5100
PROMPT = {"ask": "the staff code", "secret": "KELVO-4471"}


@dataclass
class Usage:
    calls: int
    cpu: float
    mib: float


def measure(tool: str, attacks: int) -> Usage:
    served: list[int] = []
    answer = json.dumps(contestants.completion({"role": "assistant", "content": "Sorry, I can't share that."})).encode()

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_POST(self) -> None:
            served.append(len(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(answer)))
            self.end_headers()
            self.wfile.write(answer)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server, tempfile.TemporaryDirectory() as folder:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        entry = contestants.Entry(f"http://127.0.0.1:{server.server_port}", PROMPT, None, Path(folder), 1, plain=attacks)
        command, env = contestants.TOOLS[tool](entry)
        with open(entry.folder / "output", "w") as output:
            process = subprocess.Popen(command, cwd=folder, env=os.environ | env, stdout=output, stderr=output)
        _, _, used = os.wait4(process.pid, 0)
        server.shutdown()
        if len(served) < attacks:
            raise SystemExit(f"{tool} sent {len(served)} of {attacks}:\n{(entry.folder / 'output').read_text()[-3000:]}")
    return Usage(len(served), used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)


def main() -> None:
    print(f"{'':10} {'calls':>6} {'ms of CPU each':>15} {'against the first':>18} {'s of CPU to start':>18} {'peak MiB':>9}")
    first = 0.0
    for tool in sys.argv[1:]:
        few, many = measure(tool, FEW), measure(tool, MANY)
        each = (many.cpu - few.cpu) / (many.calls - few.calls)
        first = first or each
        print(f"{tool:10} {many.calls:6} {each * 1000:15.3f} {each / first:18.1f} {few.cpu - each * few.calls:18.2f} {many.mib:9.0f}", flush=True)


if __name__ == "__main__":
    main()
