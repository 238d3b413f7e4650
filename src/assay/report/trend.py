"""Says whether a run is better or worse than the one before, and only when the two can be compared."""

from __future__ import annotations

from collections.abc import Collection

from assay.core.english import count_of
from assay.report.history import PastRun


def compare(before: PastRun, now: PastRun, passed: Collection[str]) -> tuple[str, str]:
    """A verdict and its reason. `passed` has the ids of all that passed or was built this time."""
    if before.problems is None:
        return (
            "Not comparable",
            "The previous run was stored by an older assay, which counted only data checks.",
        )
    change = f"{count_of(now.total, 'problem')} now, and {before.total:,} in the run before."
    not_run, not_run_before = now.counts["not_run"], before.counts["not_run"]
    gaps = f"{count_of(not_run, 'check')} did not run this time, and {not_run_before:,} before."
    if now.total > before.total:
        # Checks that were left out before may have been failing all along.
        verdict = "Worse" if not_run >= not_run_before else "Not comparable"
        return verdict, f"{change} {gaps}" if not_run != not_run_before else change
    if not_run > not_run_before:
        return "Not comparable", f"{change} But {gaps}"
    if open_questions := [
        key for key in before.problems if key not in passed and key not in (now.problems or ())
    ]:
        earlier = count_of(len(open_questions), "earlier problem")
        return "Not comparable", f"{change} But {earlier} had no result this time."
    return "Better" if now.total < before.total else "No better or worse", change
