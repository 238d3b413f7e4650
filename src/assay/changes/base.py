"""The commit that a branch started from."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from assay.core.errors import AssayError
from assay.core.suggest import did_you_mean
from assay.workspace.git import GitError, git

_MAIN_BRANCHES = ("origin/HEAD", "origin/main", "main", "origin/master", "master")
_FETCH_ALL = "git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'"
_IN_CI = "In CI, set `fetch-depth: 0` on GitHub or `GIT_DEPTH: 0` on GitLab."


@dataclass(frozen=True)
class Base:
    name: str  # the branch or commit, as a user would write it
    commit: str  # the newest that it shares with HEAD


def find_base(root: Path, ref: str | None = None) -> Base:
    """With no `ref`, of the repository's main branch."""
    try:
        is_shallow = git(root, "rev-parse", "--is-shallow-repository").strip() == "true"
    except GitError as error:
        raise AssayError(
            f"git cannot compare with '{ref or 'the main branch'}': {error.message.rstrip('.')}. "
            "Run this in a git clone of the project."
        ) from None
    # A CI checkout has no local branches.
    name = next((n for n in ((ref, f"origin/{ref}") if ref else _MAIN_BRANCHES) if _exists(root, n)), None)
    if name == "origin/HEAD":
        name = git(root, "rev-parse", "--abbrev-ref", name).strip()
    try:
        if name:
            return Base(name, git(root, "merge-base", "--end-of-options", name, "HEAD").strip())
    except GitError:
        pass
    if is_shallow:
        cause = f"this clone is shallow. Fetch the whole history: {_FETCH_ALL}\n{_IN_CI}"
    elif name:
        cause = "it shares no commit with this branch. Name the branch that this one started from."
    elif ref:
        known = git(root, "for-each-ref", "--format=%(refname:short)").split()
        branch = ref.removeprefix("origin/")
        cause = f"there is no such branch or commit.{did_you_mean(ref, known)}"
        if re.fullmatch(r"\w[\w./-]*", branch):
            cause += f" If it is on the remote, run: git fetch origin {branch}:refs/remotes/origin/{branch}"
    else:
        cause = "there is no origin/HEAD, main or master. Fetch it, or name the branch to compare with."
    raise AssayError(f"git cannot compare with '{name or ref or 'the main branch'}': {cause}")


def _exists(root: Path, ref: str) -> bool:
    try:
        named = git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", ref).strip()
        return bool(git(root, "rev-parse", "--verify", "--quiet", f"{named}^{{commit}}"))
    except GitError:
        return False
