"""Sets aside the problems that a project had when it adopted `dry-run`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from assay.dry_run.outcome import Outcome, Problem
from assay.edit.baseline import DRY_RUN_PREFIX, Key, new_keys
from assay.unit.result import Status

# Line numbers, suggestions and further lines change with edits that have no bearing on the problem.
_UNSTABLE = re.compile(r"(?:(?<=\.sql)|(?<=\.yml)|(?<=\.yaml)):\d+| Did you mean [^?]*\?|\n.*", re.DOTALL)


@dataclass(frozen=True)
class Compared:
    outcomes: Sequence[Outcome]  # each with only its new problems
    in_baseline: Sequence[Outcome]  # these have problems, and no new one
    stale: Sequence[Key]  # in the baseline, and no longer found


def keys_of(outcomes: Sequence[Outcome]) -> list[Key]:
    return [_key(outcome, problem) for outcome in outcomes for problem in outcome.problems]


def compare(outcomes: Sequence[Outcome], baseline: Counter[Key], *, is_whole_project: bool) -> Compared:
    found = keys_of(outcomes)
    new = new_keys(found, baseline)
    shown: list[Outcome] = []
    accepted: list[Outcome] = []
    for outcome in outcomes:
        if problems := [problem for problem in outcome.problems if _key(outcome, problem) in new]:
            status = Status.ERROR if any(problem.is_error for problem in problems) else Status.UNSUPPORTED
            shown.append(replace(outcome, status=status, problems=problems))
        else:
            (accepted if outcome.problems else shown).append(outcome)
    # A YAML file may hold tests that were not selected.
    checked = {outcome.path for outcome in outcomes if not outcome.path.endswith((".yml", ".yaml"))}
    stale = [key for key in baseline - Counter(found) if is_whole_project or key[0] in checked]
    return Compared(shown, accepted, stale)


def _key(outcome: Outcome, problem: Problem) -> Key:
    """Under the model's path, so that a macro's problem is new in each model that starts to call it."""
    status = Status.ERROR if problem.is_error else Status.UNSUPPORTED
    return outcome.path, DRY_RUN_PREFIX + status.value, stable_message(problem.message)


def stable_message(message: str) -> str:
    return _UNSTABLE.sub("", message)
