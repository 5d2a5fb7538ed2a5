"""The feint process, and the JSON lines to and from it. internal/bridge is the other end."""

import contextlib
import dataclasses
import functools
import importlib.metadata
import itertools
import json
import os
import subprocess
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future, InvalidStateError
from pathlib import Path
from typing import Any

from .errors import CampaignError, FeintError, PreflightError

Json = dict[str, Any]

# How long feint gets to close its journal and write its report, in seconds.
GRACE = 30

# feint ends at a longer line than this.
MAX_LINE = 128 << 20


@functools.cache
def binary() -> Path:
    """Return the feint that was installed with this package. Another on PATH might speak differently."""
    scripts = [Path(str(f.locate())) for f in importlib.metadata.files("feint") or () if f.name in ("feint", "feint.exe")]
    # pip install --target moves the scripts after it has listed them.
    for path in scripts + [Path(__file__).parent.parent / "bin" / script.name for script in scripts]:
        if path.is_file():
            return path
    raise FeintError("the feint program is missing from this installation; install the package again")


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "model_dump"):
        return value.model_dump()
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return vars(value)
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


_encoder = json.JSONEncoder(default=_plain, allow_nan=False, separators=(",", ":"))


def encode(message: Json) -> bytes:
    """Return a message as one line. It is all ASCII, so that even a lone surrogate can be sent."""
    line = _encoder.encode(message)
    if len(line) >= MAX_LINE:
        raise OverflowError(f"it is larger than {MAX_LINE >> 20} MiB")
    return (line + "\n").encode()


class Bridge:
    """One feint process. It ends when it is closed, and by itself if this process dies."""

    def __init__(self, serve: Callable[[Json], None] | None = None) -> None:
        """Start feint. `serve` gets each of its requests, on a thread that it must not hold up."""
        self._serve = serve
        self._ids = itertools.count(1)
        self._waiting: dict[int, Future[Any]] = {}
        self._writing = threading.Lock()
        self._ended = False
        # In a group of its own, it leaves Ctrl-C for the Python program to decide on.
        self._process = subprocess.Popen(
            [binary(), "bridge"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert self._process.stdin and self._process.stdout
        self._stdin, self._stdout = self._process.stdin, self._process.stdout
        threading.Thread(target=self._read, name="feint-reader", daemon=True).start()

    def ask(self, method: str, params: Json) -> Future[Any]:
        """Send a request. Cancelling the future withdraws it."""
        number = next(self._ids)
        line = encode({"id": number, "method": method, "params": params})
        answer = self._waiting[number] = Future[Any]()

        def withdraw(_: object) -> None:
            if answer.cancelled():
                self.write(encode({"id": number, "method": "cancel"}))

        answer.add_done_callback(withdraw)
        self.write(line)
        if self._ended:
            self._abandon()
        return answer

    def write(self, line: bytes) -> None:
        """Send a line. If feint has gone, the reader is the one to say so."""
        with self._writing, contextlib.suppress(OSError, ValueError):
            self._stdin.write(line)
            self._stdin.flush()

    def close(self) -> None:
        """Stop whatever feint is doing, and wait until it has ended."""
        # Closing the pipe would not do: a process that the user's code forked holds it open.
        self.write(encode({"method": "close"}))
        with self._writing, contextlib.suppress(OSError):
            self._stdin.close()
        try:
            self._process.wait(GRACE)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _read(self) -> None:
        try:
            with self._stdout:
                for line in self._stdout:
                    if line.endswith(b"\n"):
                        self._receive(json.loads(line))
        finally:
            self._ended = True
            self._abandon()

    def _receive(self, message: Json) -> None:
        if "method" in message:
            assert self._serve, "feint asks for nothing outside a campaign"
            self._serve(message)
        elif failure := message.get("error"):
            kind = PreflightError if failure.get("preflight") else CampaignError
            self._settle(message["id"], error=kind(failure["message"]))
        else:
            self._settle(message["id"], message["result"])

    def _abandon(self) -> None:
        for number in list(self._waiting):
            self._settle(number, error=FeintError(f"the feint process ended unexpectedly, with status {self._process.wait()}"))

    def _settle(self, number: int, result: object = None, error: Exception | None = None) -> None:
        with contextlib.suppress(KeyError, InvalidStateError):  # it was settled or cancelled first
            answer = self._waiting.pop(number)
            if error:
                answer.set_exception(error)
            else:
                answer.set_result(result)
