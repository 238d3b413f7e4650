"""What a dry run finds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from assay.core.errors import Position
from assay.unit.result import Status


@dataclass(frozen=True)
class Problem:
    position: Position
    message: str
    is_error: bool = False  # otherwise assay cannot tell
    about: Literal["sql", "config", "docs"] = "sql"  # "sql" takes in the contract


@dataclass(frozen=True)
class Outcome:
    model: str  # the name of any node
    path: str
    status: Status
    problems: Sequence[Problem] = ()  # the first is the one that the warehouse would report
    # By table, the columns that nothing declares; and each function that was taken on trust, with none.
    assumed: Mapping[str, Sequence[str]] = field(default_factory=dict)
    warnings: Sequence[Problem] = ()  # the model builds in spite of these
    resource_type: str = "model"

    @property
    def is_worth_listing(self) -> bool:
        """A seed or a source has no SQL, so its pass says little."""
        return bool(self.problems or self.warnings) or self.resource_type not in ("seed", "source")
