"""Times `assay test --watch` from the save of a file to its verdict."""

import json
import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from queue import Empty, Queue
from subprocess import DEVNULL, PIPE, Popen
from threading import Thread

from edits import Saved
from generated_project import GeneratedProject
from runners import require_verdict
from timing import InvalidRun, Sample, require_passes

PATIENCE_SECONDS = 300
PAUSE_SECONDS = 0.3  # between a verdict and the next save


@contextmanager
def watching(project: GeneratedProject) -> Iterator[Callable[[Callable[[], Saved]], Sample]]:
    """Watches the whole project. The yielded function saves one edit, and waits for its verdict."""
    command = ["assay", "test", "--profiles-dir", ".", "--watch", "--format", "json"]
    lines: Queue[str] = Queue()

    def save_to_verdict(save: Callable[[], Saved]) -> Sample:
        time.sleep(PAUSE_SECONDS)
        if not lines.empty():
            raise InvalidRun("assay --watch stopped, or gave a verdict with no save.")
        saved = save()
        start = time.perf_counter()
        results = next_results(lines)
        seconds = time.perf_counter() - start
        # The tests of the model's children may run too.
        own = [result["status"] for result in results if result["model"] == saved.model]
        others = [result["status"] for result in results if result["model"] != saved.model]
        require_verdict("assay --watch", own, saved)
        require_passes("assay --watch", others, len(others))
        return Sample(seconds, peak_megabytes(process.pid))

    with Popen(command, cwd=project.folder, stdout=PIPE, stderr=DEVNULL, text=True) as process:
        Thread(target=forward, args=(process.stdout, lines), daemon=True).start()
        try:
            statuses = [result["status"] for result in next_results(lines)]
            require_passes("assay --watch", statuses, project.test_count)
            yield save_to_verdict
        finally:
            process.terminate()


def peak_megabytes(pid: int) -> float | None:
    """Of a process that is still running, which only Linux tells."""
    status = Path(f"/proc/{pid}/status")
    peak = re.search(r"VmHWM:\s*(\d+)", status.read_text()) if status.exists() else None
    return int(peak[1]) / 1024 if peak else None


def forward(output: Iterable[str], lines: Queue[str]) -> None:
    for line in output:
        lines.put(line)
    lines.put("")


def next_results(lines: Queue[str]) -> list[dict[str, str]]:
    try:
        line = lines.get(timeout=PATIENCE_SECONDS)
    except Empty:
        raise InvalidRun(f"assay --watch gave no verdict in {PATIENCE_SECONDS} s.") from None
    if not line:
        raise InvalidRun("assay --watch stopped.")
    return list(json.loads(line)["results"])
