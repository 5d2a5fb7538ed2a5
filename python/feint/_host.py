"""Runs the user's code at feint's request."""

import asyncio
import contextlib
import contextvars
import functools
import logging
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import _callee
from ._bridge import Bridge, Json, encode
from ._threads import Workers, in_thread
from .config import ModelConfig
from .errors import PreflightError
from .models import BuiltinModel, Model

Builder = Callable[..., Model]
Listener = Callable[..., object]


class Host:
    """Serves one request to feint: blocking calls on worker threads, and all else on the caller's event loop."""

    def __init__(self, target: Callable[..., object] | Model | None, build: Builder, listener: Listener | None) -> None:
        self._build, self._listener = build, listener
        self._callees: list[_callee.Callee] = []
        self._target: Json | None = None
        if callable(target) and not isinstance(target, Model | type):
            self._target = self._add(_callee.of_function(target))
        elif target is not None:
            self._target = self._add(_callee.of_model(target))  # type: ignore[arg-type]  # it refuses what is no model

        self._loop, self._context = asyncio.get_running_loop(), contextvars.copy_context()
        self._workers = Workers()
        self._tasks: dict[int, asyncio.Task[None]] = {}
        self._outcome: asyncio.Future[Any] = self._loop.create_future()
        self._last_raised: BaseException | None = None

    async def ask(self, method: str, params: Json) -> Any:
        """Return feint's answer. However this ends, the process has ended first."""
        self._bridge = Bridge(self._serve)
        try:
            request = self._bridge.ask(method, {**params, "target": self._target, "events": self._listener is not None})
            self._outcome = asyncio.wrap_future(request)
            return await self._outcome
        except PreflightError as error:
            raise error from self._last_raised
        finally:
            try:
                await asyncio.wrap_future(in_thread(self._bridge.close))
            finally:
                self._workers.close()
                for task in self._tasks.values():
                    task.cancel()

    def _add(self, callee: _callee.Callee) -> Json:
        self._callees.append(callee)
        return {"index": len(self._callees) - 1, **callee.describe()}

    def _serve(self, message: Json) -> None:
        number, params = message.get("id", 0), message.get("params", {})
        match message["method"]:
            case "call" if self._callees[params["callee"]].blocking:
                self._workers.start(functools.partial(self._context.copy().run, self._call_blocking, number, params))
            case "call":
                self._soon(self._start, number, functools.partial(self._callees[params["callee"]].call, params))
            case "cancel":
                self._soon(self._cancel, number)
            case "build":
                self._soon(self._build_model, number, params)
            case "event":
                self._soon(self._notify, params)
            case "notice":
                logging.getLogger("feint").warning("%s", params)

    def _soon(self, function: Callable[..., None], *args: object) -> None:
        """Call a function on the loop. What it raises ends the run, and reaches the caller."""

        def guarded() -> None:
            try:
                if not self._outcome.done():
                    function(*args)
            except KeyboardInterrupt:
                raise
            except BaseException as error:
                self._outcome.set_exception(error)

        with contextlib.suppress(RuntimeError):  # the loop is closed, so the run is over
            self._loop.call_soon_threadsafe(guarded, context=self._context.copy())

    def _build_model(self, number: int, params: Json) -> None:
        config, retries = ModelConfig.from_dict(params["model"]), params["retries"]
        model = self._build(config, retries=retries)
        as_usual = type(model) is BuiltinModel and model.config == config and model.retries in (None, retries)
        self._bridge.write(encode({"id": number, "result": None if as_usual else self._add(_callee.of_model(model))}))

    def _notify(self, params: Json) -> None:
        if self._listener:
            self._listener(params.pop("event"), **params)

    def _call_blocking(self, number: int, params: Json) -> Callable[[], None]:
        try:
            returned = self._callees[params["callee"]].call(params)
            if _callee.is_pending(returned):
                return functools.partial(self._soon, self._start, number, lambda: returned)
            line = encode({"id": number, "result": _callee.answer(returned)})
        except BaseException as error:  # even sys.exit and pytest.fail are only this trial's error
            line = self._failure(number, error)
        return functools.partial(self._bridge.write, line)

    def _start(self, number: int, call: Callable[[], object]) -> None:
        def forget(task: asyncio.Task[None]) -> None:
            del self._tasks[number]
            if not task.cancelled():
                task.exception()  # Ctrl-C, which has already left the loop and need not be logged

        self._tasks[number] = self._loop.create_task(self._call(number, call))
        self._tasks[number].add_done_callback(forget)

    async def _call(self, number: int, call: Callable[[], object]) -> None:
        try:
            line = encode({"id": number, "result": _callee.answer(await _callee.awaited(call()))})
        except KeyboardInterrupt:
            raise
        except asyncio.CancelledError as error:
            if self._tasks[number].cancelling():
                raise
            line = self._failure(number, error)  # of something that the user's code was waiting for
        except BaseException as error:
            line = self._failure(number, error)
        self._bridge.write(line)

    def _cancel(self, number: int) -> None:
        if task := self._tasks.get(number):
            task.cancel()

    def _failure(self, number: int, error: BaseException) -> bytes:
        self._last_raised = error
        text = "".join(traceback.format_exception_only(error)).strip()[:1_000_000]
        frame, line = list(traceback.walk_tb(error.__traceback__))[-1]
        return encode({"id": number, "result": {"error": f"{text} ({Path(frame.f_code.co_filename).name}:{line})"}})
