"""Keeps commands away from a project whose files are being changed, or were left half changed."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from assay.core.errors import AssayError

# Not in target/, which is safe to delete.
JOURNAL = ".assay-journal"
LOCK = ".assay-lock"
WAIT_SECONDS = 10.0


@contextmanager
def write_lock(root: Path) -> Iterator[None]:
    """The lock ends with its process, which tells a write that runs from one that was killed."""
    from filelock import FileLock, Timeout

    try:
        held = FileLock(root / LOCK).acquire(timeout=WAIT_SECONDS)
    except Timeout:
        raise AssayError(
            "Another assay command is changing this project's files. Wait for it to end."
        ) from None
    with held:
        try:
            yield
        finally:
            with suppress(OSError):  # while it is held, so that a process that waits opens a new file
                (root / LOCK).unlink()


def check_whole(root: Path) -> None:
    """Waits for a write that is running, and refuses if one was stopped."""
    if os.path.lexists(root / JOURNAL):
        with suppress(OSError), write_lock(root):  # a read-only folder has no writer to wait for
            check_no_journal(root)
            return
        check_no_journal(root)


def check_no_journal(root: Path) -> None:
    if os.path.lexists(root / JOURNAL):
        raise AssayError(
            f"assay was stopped while it changed the files in {root}, so only some are changed. "
            f"Run `assay lint` there to put them back. It needs {JOURNAL}, which holds their earlier text."
        )
