"""Applies edits to YAML and Markdown files."""

from __future__ import annotations

from collections.abc import Sequence

from assay.reparse.draft import Draft, Edit
from assay.reparse.store import NeedsDbt


def patch_properties(draft: Draft, edits: Sequence[Edit]) -> None:
    """Runs after the edits to SQL files are in the draft."""
    raise NeedsDbt(f"{edits[0].path} has changed")
