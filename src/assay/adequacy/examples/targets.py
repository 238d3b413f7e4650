"""What a test is written for: a branch to reach, or a mutant to catch."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias

from assay.adequacy.survey import Key
from assay.sql.influence import Effect
from assay.synthesis.trials import Trial

Name: TypeAlias = Key | str  # of a branch, or of a mutant


@dataclass(frozen=True, eq=False)
class Target:
    name: Name
    place: int  # in the subject's SQL
    effect: Effect
    needs_rows: bool = False  # a test of it is of little use unless the model gives a row
    kind: str = ""  # of a branch
    case: str = ""  # the rows that reach a branch, in words


class Judge(Protocol):
    """It runs queries of its own on a trial's tables, and remembers what they gave."""

    def showing(self, target: Target, trial: Trial, among: Sequence[str]) -> Sequence[str] | None:
        """The columns that a test must expect to meet the target, or None if even all of `among` fail to."""
