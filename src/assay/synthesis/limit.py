"""The backstop for a search. Its steps are counted, so that only this makes two runs differ."""

from __future__ import annotations

import time
from dataclasses import replace

from assay.engine.base import Limits
from assay.execution.context import RunContext
from assay.project.model import Project

_SECONDS_A_QUERY = 10
_SHARE_FOR_SEEKING = 0.75  # the rest is for checking what was found
_SHARE_FOR_REUSING = 0.92  # with the seeking
_SHARE_OF_THE_REST = 0.88  # for seeking, if much is owed


def search_context(project: Project) -> RunContext:
    """A changed query may loop for ever, and a `TimeLimit` cannot stop one that is running."""
    settings = project.settings
    limits = {**settings.limits, "seconds": min(Limits(**settings.limits).seconds, _SECONDS_A_QUERY)}
    return RunContext(replace(project, settings=replace(settings, limits=limits)))


class TimeLimit:
    """In seconds of this thread's own work, so that a busy machine finds the same."""

    def __init__(self, seconds: float) -> None:
        self._start, self._seconds = time.thread_time(), seconds
        self.was_hit = False
        self.spent = 0.0  # on work that follows the search, such as writing what it has found
        self.owed = 0.0  # for checking what the current search has drafted
        self._late, self._last = _SHARE_FOR_SEEKING * seconds, _SHARE_FOR_REUSING * seconds

    def keep_back_for(self, searches: int) -> None:
        """The next search gets a share of the time that is left, so that those after it have some too."""
        used, share = self._used(), 1 - min(searches / 3, 0.5)
        self._late = used + _SHARE_FOR_SEEKING * share * (self._seconds - used)
        self._last = used + _SHARE_FOR_REUSING * share * (self._seconds - used)

    def is_late(self) -> bool:
        """Whether to stop seeking."""
        return self._is_past(min(self._late, _SHARE_OF_THE_REST * (self._seconds - self.owed)))

    def is_time_to_check(self) -> bool:
        """Whether to stop even trying the rows that have been found on other targets."""
        return self._is_past(min(self._last, self._seconds - self.owed))

    def is_over(self) -> bool:
        return self._is_past(self._seconds)

    def has_time_for(self, seconds: float) -> bool:
        return not self._is_past(self._seconds - seconds)

    def left(self) -> float:
        """With what was set aside as `spent`."""
        return self._seconds - self._used() + self.spent

    def _used(self) -> float:
        return time.thread_time() - self._start + self.spent

    def _is_past(self, seconds: float) -> bool:
        is_past = self._used() > seconds
        self.was_hit |= is_past
        return is_past
