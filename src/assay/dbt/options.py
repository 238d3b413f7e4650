"""How a user says which project to read."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


class User:
    """Who is told and asked things while the project is read. This one is a program, and never answers."""

    @property
    def can_answer(self) -> bool:
        return False

    def tell(self, text: str) -> None:
        pass

    def explain(self, text: str) -> None:
        """Only for a user who has asked for details."""

    def allows_deps(self, missing: str) -> bool:
        return False

    def choose_adapter(self, profile_name: str, likely: Sequence[str]) -> str | None:
        return None


@dataclass(frozen=True)
class ProjectOptions:
    project_dir: Path | None = None  # by default, the nearest project at or above the working folder
    profiles_dir: Path | None = None
    target: str | None = None
    vars: Mapping[str, Any] = field(default_factory=dict)
    adapter: str | None = None
    dbt: str | None = None
    manifest: Path | None = None
    profile: str | None = None
    deps: bool = False  # missing packages may be installed without asking
    state: Path | None = None  # the folder of an earlier manifest, for `state:` selectors
    user: User = field(default=User(), compare=False)
