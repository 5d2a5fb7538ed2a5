"""Moving between blocking code and event loops.

The threads here are daemons, unlike an executor's, so a function that never
returns cannot keep the program from ending.
"""

import asyncio
import contextvars
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")

# A job does its work, and returns the step that announces the result.
Job = Callable[[], Callable[[], object]]


class Workers:
    """Runs jobs on one thread for as long as they come one at a time, and on more only when they overlap."""

    def __init__(self) -> None:
        self._all: list[SimpleQueue[Job | None]] = []
        self._idle: list[SimpleQueue[Job | None]] = []

    def start(self, job: Job) -> None:
        """Start a job. Only one thread may call this."""
        if self._idle:
            inbox = self._idle.pop()
        else:
            self._all.append(inbox := SimpleQueue())
            threading.Thread(target=self._work, args=(inbox,), name="feint-worker", daemon=True).start()
        inbox.put(job)

    def close(self) -> None:
        """Let each thread end once it is idle."""
        for inbox in self._all:
            inbox.put(None)

    def _work(self, inbox: SimpleQueue[Job | None]) -> None:
        while job := inbox.get():
            announce = job()
            self._idle.append(inbox)  # first, since the announcement brings the next job
            announce()


def in_thread(work: Callable[[], T]) -> Future[T]:
    """Start `work` on a thread of its own. It cannot be cancelled."""
    outcome = Future[T]()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(run,), name="feint", daemon=True).start()
    return outcome


def block_on(coroutine: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine to its end: on this thread, or on another if this one has a running loop, as in a notebook."""
    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    loop = runner.get_loop()
    task = loop.create_task(coroutine)

    def drive() -> T:
        # Not runner.run, under which Ctrl-C waits for a coroutine that is in a blocking call.
        with runner:
            return loop.run_until_complete(task)

    if not _loop_is_running():
        return drive()
    outcome = in_thread(drive)
    try:
        return outcome.result()
    finally:
        if not task.done():
            loop.call_soon_threadsafe(task.cancel)


def _loop_is_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
