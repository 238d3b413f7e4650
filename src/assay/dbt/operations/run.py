"""Calls macros on the user's real target, many in one start of their dbt."""

from __future__ import annotations

import json
import queue
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from assay.core.errors import AssayError
from assay.dbt.operations.login import Login
from assay.dbt.operations.project import ANSWER, CONNECTED, Call, kept_parse, write_project
from assay.dbt.program import Program, dbt_options
from assay.workspace.scratch import scratch_folder

_SILENCE_SECONDS = 300  # long enough for a login in a browser, or for a warehouse to wake
_SECONDS_TO_CANCEL = 2
_ENDED = ("error", "fail", "pass", "warn", "success", "skipped")


@dataclass(frozen=True)
class Outcome:
    value: Any = None  # what the macro returned
    error: str | None = None  # dbt's message, with no secret in it
    had_connected: bool = False  # the macro had called `assay_connected()` before it failed
    is_late: bool = False  # it was stopped at the time limit


@dataclass(frozen=True)
class Operations:
    """Jinja cannot catch an error, so each call is a node of its own, which fails alone."""

    program: Program
    login: Login
    macros: str = ""  # Jinja that defines macros for the calls
    seconds: float | None = None  # for each call, from its `assay_connected()`
    cache_dir: Path | None = None  # where dbt's parse may be kept, which holds the calls' arguments

    def __post_init__(self) -> None:
        if self.program.is_v2:
            raise AssayError(
                f"assay cannot reach the warehouse through dbt v2 ({self.program.path}). "
                "Pass --dbt with the path of dbt Core 1.10 to 1.12."
            )

    def run(self, calls: Sequence[Call], on_done: Callable[[], object] = lambda: None) -> list[Outcome]:
        """An outcome for each call, in order, whatever becomes of dbt."""
        outcomes: dict[int, Outcome] = {}
        # dbt starts again only after it was stopped for a late call.
        while waiting := {number: call for number, call in enumerate(calls) if number not in outcomes}:
            with scratch_folder() as scratch:
                outcomes |= self._start(waiting, scratch, on_done)
        return [outcomes[number] for number in range(len(calls))]

    def _start(
        self, calls: Mapping[int, Call], scratch: Path, on_done: Callable[[], object]
    ) -> dict[int, Outcome]:
        write_project(scratch, self.login.target.profile_name, calls, self.macros)
        log = _Log(on_done)
        with self._kept_parse(scratch, calls):
            process = self._launch(scratch)
            try:
                late = self._follow(process, log)
            finally:
                _stop(process)
        outcomes = {number: Outcome(value) for number, value in log.answers.items()}
        if late:
            return {number: Outcome(None, "The time ran out.", True, True) for number in late} | outcomes
        errors = _errors(scratch / "target" / "run_results.json")
        for number in calls.keys() - outcomes.keys():
            message = errors.get(number) or log.cause or f"dbt ended with status {process.returncode}."
            had_connected = number in errors and number in log.connected
            outcomes[number] = Outcome(None, self.login.redact(message), had_connected)
        return outcomes

    def _kept_parse(self, scratch: Path, calls: Mapping[int, Call]) -> AbstractContextManager[None]:
        if self.cache_dir is None:
            return nullcontext()
        name = min(call.macro for call in calls.values())
        return kept_parse(scratch, self.cache_dir / "operations" / name, self.program.fingerprint)

    def _launch(self, scratch: Path) -> subprocess.Popen[str]:
        login = self.login
        # Of the commands that go on after a node fails, only `test` creates no schema.
        command = [
            *("test", "--no-populate-cache", "--log-format", "json", "--log-level", "info"),
            *("--log-level-file", "none", "--partial-parse"),
            *dbt_options(scratch, login.file.parent, scratch, login.target, login.variables),
        ]
        return self.program.start(
            command, login.root, login.dbt_env
        )  # a profile's relative paths start there

    def _follow(self, process: subprocess.Popen[str], log: _Log) -> list[int]:
        """Reads until dbt ends, or until some calls are late, which it gives."""
        assert process.stdout
        heard = time.monotonic()
        for line in _lines(process.stdout):
            now = time.monotonic()
            if line is not None:
                heard = now
                log.read(line)
            elif self.seconds is not None:
                if late := [number for number, since in log.running.items() if now - since > self.seconds]:
                    return late
                if not log.running and now - heard > _SILENCE_SECONDS:
                    log.cause = f"dbt did not respond for {_SILENCE_SECONDS} seconds."
                    return []
        process.wait()
        return []


class _Log:
    def __init__(self, on_done: Callable[[], object]) -> None:
        self.answers: dict[int, Any] = {}
        self.connected: set[int] = set()
        self.running: dict[int, float] = {}  # since when
        self.cause = ""  # of a failure of dbt as a whole
        self._ended: set[int] = set()
        self._on_done = on_done

    def read(self, line: str) -> None:
        try:
            event = json.loads(line)
            text, level = event["info"]["msg"], event["info"]["level"]
        except (ValueError, KeyError, TypeError):
            if "error" in line.lower():  # the end of a traceback, or a complaint about the command line
                self.cause = self.cause or line.strip()
            return
        node = event.get("data", {}).get("node_info") or {}
        if (number := _number(node.get("node_name", ""))) is None:
            if level == "error":
                self.cause = self.cause or text
        elif text == CONNECTED:
            self.connected.add(number)
            self.running[number] = time.monotonic()
        elif text.startswith(ANSWER):
            with suppress(ValueError):
                self.answers[number] = json.loads(bytes.fromhex(text.removeprefix(ANSWER)))
        elif node.get("node_status") in _ENDED and number not in self._ended:
            self._ended.add(number)
            self.running.pop(number, None)
            self._on_done()


def _number(node_name: str) -> int | None:
    digits = node_name.rpartition("call_")[2]
    return int(digits) if digits.isdecimal() else None


def _errors(file: Path) -> dict[int | None, str]:
    try:
        results = json.loads(file.read_bytes())["results"]
    except (OSError, ValueError):
        return {}
    return {_number(result["unique_id"]): result["message"] for result in results}


def _lines(stream: IO[str]) -> Iterator[str | None]:
    """None now and then while nothing comes, so that the reader can look at the clock."""
    lines: queue.SimpleQueue[str] = queue.SimpleQueue()

    def pump() -> None:
        with stream:
            for line in stream:
                lines.put(line)
        lines.put("")

    threading.Thread(target=pump, daemon=True).start()
    while True:
        try:
            if not (line := lines.get(timeout=0.1)):
                return
            yield line
        except queue.Empty:
            yield None


def _stop(process: subprocess.Popen[str]) -> None:
    """On an interrupt dbt cancels its queries, which would otherwise run on in the warehouse."""
    with suppress(subprocess.TimeoutExpired, ValueError):  # Windows has no such signal
        process.send_signal(signal.SIGINT)
        process.wait(_SECONDS_TO_CANCEL)
    process.kill()
    process.wait()
