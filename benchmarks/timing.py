"""Times two sides in turn, so that a busy machine slows both, and prints figures beside their targets."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

MAXRSS_PER_MEGABYTE = 1024**2 if sys.platform == "darwin" else 1024
# pip has compiled dbt. Without this, a checkout of assay would be compiled again in every timed run.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


class InvalidRun(Exception):
    """A side did not do the work, so its time means nothing."""


@dataclass(frozen=True)
class Sample:
    seconds: float
    megabytes: float | None = None  # the peak of the largest process, children included


Side = Callable[[], Sample]


def time_command(command: Sequence[str], folder: Path, statuses: Sequence[int] = (0,)) -> tuple[Sample, str]:
    """Runs a command that must end with one of `statuses`. Returns its cost and its standard output."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode not in statuses:
            tail = (output.read() + errors.read())[-2000:]
            raise InvalidRun(f"`{' '.join(command)}` exited with {process.returncode}:\n{tail}")
        return Sample(seconds, usage.ru_maxrss / MAXRSS_PER_MEGABYTE), output.read()


def require_passes(side: str, statuses: Sequence[str], expected: int) -> None:
    passed = statuses.count("pass")
    if passed != expected or len(statuses) != expected:
        raise InvalidRun(f"{side} passed {passed} of {len(statuses)} tests; it should pass {expected}.")


def alternate(sides: dict[str, Side], repeats: int) -> list[Sample]:
    """Prints and returns each side's median time and highest peak."""
    rounds = [[side() for side in sides.values()] for _ in range(repeats)]
    return [summarize(name, runs) for name, runs in zip(sides, zip(*rounds, strict=True), strict=True)]


def summarize(name: str, samples: Sequence[Sample]) -> Sample:
    times = [sample.seconds for sample in samples]
    peak = max((sample.megabytes for sample in samples if sample.megabytes), default=None)
    median = statistics.median(times)
    memory = f", peak {peak:.0f} MB" if peak else ""
    print(f"  {name:<16}{median:8.3f} s  ({min(times):.3f} to {max(times):.3f}){memory}", flush=True)
    return Sample(median, peak)


def at_least(label: str, value: float, target: float) -> bool:
    return judge(f"{label}: {value:.2f}, target at least {target:g}", value >= target)


def at_most(label: str, value: float, target: float) -> bool:
    return judge(f"{label}: {value:.2f}, target at most {target:g}", value <= target)


def judge(figure: str, met: bool) -> bool:
    print(f"  {figure}: {'met' if met else 'MISSED'}", flush=True)
    return met
