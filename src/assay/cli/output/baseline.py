"""What a command says after it writes the baseline."""

from __future__ import annotations

from pathlib import Path

from assay.edit.baseline import BASELINE_FILE
from assay.workspace.git import GitError, git


def how_to_commit(root: Path) -> str:
    """Many projects ignore `*.json` to keep keys out, and then CI would never see the baseline."""
    try:
        git(root, "check-ignore", "--quiet", BASELINE_FILE)
    except GitError:  # it is not ignored, or this is no repository
        return "Commit it."
    return f"Git ignores that file, so run `git add --force {BASELINE_FILE}`, and commit it."
