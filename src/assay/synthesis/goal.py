"""What a search looks for."""

from __future__ import annotations

from typing import Protocol

from assay.synthesis.space.example import Example


class Goal(Protocol):
    @property
    def place(self) -> int | None:
        """The offset in the subject's SQL that it is about, if any. The aims near it are tried first."""

    def is_met_by(self, example: Example) -> bool:
        """It is asked often, so it should cost no more than a run or two of kept plans."""
