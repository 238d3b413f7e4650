"""Writes several files as one step: all of them, or none, even if the process is killed."""

from __future__ import annotations

import base64
import json
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from assay.core.errors import AssayError, Position
from assay.edit.bounds import check_writable
from assay.edit.changes import CannotEdit
from assay.edit.disk import DRAFT, File, Step, matches, put, read_file
from assay.workspace.write_lock import JOURNAL, LOCK, check_no_journal, write_lock


def write_all(root: Path, steps: Mapping[str, Step], verify: Callable[[], object] | None = None) -> None:
    """If `verify` raises, the files are put back."""
    if not steps:
        return
    check_writable(root, steps)
    try:
        root.mkdir(parents=True, exist_ok=True)
        with write_lock(root):
            check_no_journal(root)
            _write(root, steps, verify)
    except OSError as error:
        check_no_journal(root)  # it stays if the files could not be put back either
        raise _cannot_write(JOURNAL, error) from None
    # A folder goes with its last file, as it does in git.
    gone = (Path(path) for path, (_, after) in steps.items() if after is None)
    _remove_if_empty(root, {str(up) for file in gone for up in file.parents[:-2] if up.name != ".."})


def recover(root: Path) -> list[str]:
    """Undoes a batch that was killed. Gives a line to tell the user for each file that it concerned."""
    if not any(os.path.lexists(root / name) for name in (JOURNAL, LOCK)):
        return []
    try:
        with write_lock(root):
            (root / DRAFT).unlink(missing_ok=True)
            if not os.path.lexists(root / JOURNAL):
                return []
            notes = _undo(root, *_read_journal(root))
            (root / JOURNAL).unlink()
            return notes
    except OSError as error:
        if not os.path.lexists(root / JOURNAL):
            return []
        cause = f"{error.strerror} ({error.filename})" if error.filename else error.strerror
        message = f"The files of a stopped fix cannot be put back: {cause}. Fix that, and run this again."
        raise AssayError(message, Position(JOURNAL)) from None


def _write(root: Path, steps: Mapping[str, Step], verify: Callable[[], object] | None) -> None:
    for path, (before, _) in steps.items():
        _check_unchanged(root, path, before)
    folders = list({up.as_posix() for path in steps for up in Path(path).parents if not (root / up).exists()})
    try:
        listed = {path: [_encoded(file) for file in step] for path, step in steps.items()}
        record = json.dumps({"steps": listed, "folders": folders})
        put(root / JOURNAL, File(record.encode(), 0o600), is_new=True)
        renamed = set()
        for path in _new_files_first(steps):
            before, after = steps[path]
            if path in renamed:
                continue
            _check_unchanged(root, path, before)
            try:
                if twin := _case_twin(root, path, steps):
                    _check_unchanged(root, twin, steps[twin][0])
                    (root / twin).rename(root / path)
                    renamed.add(twin)
                put(root / path, after, is_new=before is None and not twin)
            except OSError as error:
                raise _cannot_write(path, error) from None
        if verify:
            verify()
    except BaseException:
        _undo(root, steps, folders, keep_originals=False)
        (root / DRAFT).unlink(missing_ok=True)
        (root / JOURNAL).unlink(missing_ok=True)
        raise
    (root / JOURNAL).unlink(missing_ok=True)


def _undo(
    root: Path, steps: Mapping[str, Step], folders: list[str], keep_originals: bool = True
) -> list[str]:
    """Touches only a file that holds what the batch wrote or moved. Any other text is the user's."""
    written: dict[str, list[File]] = {}
    for path, step in steps.items():
        written.setdefault(path.casefold(), []).extend(filter(None, step))
    notes = []
    for path in _new_files_first({path: (after, before) for path, (before, after) in steps.items()}):
        before, after = steps[path]
        with suppress(OSError):
            (root / path).with_name(DRAFT).unlink()
        if matches(read_file(root, path), before):
            continue
        twin = _case_twin(root, path, steps)
        now = read_file(root, twin or path)
        if matches(now, after) or any(file.holds_same(now) for file in written[path.casefold()]):
            if twin:
                (root / twin).rename(root / path)
            put(root / path, before, is_new=now is None)
            done = "put back as it was before" if before else "removed, as it was made by"
            notes.append(f"{path}: {done} a fix that was stopped.")
        elif keep_originals:
            fate = (
                "changed since a fix was stopped, so it is kept" if now else "removed since a fix was stopped"
            )
            notes.append(f"{path}: {fate}.{_save(root, path, before)}")
    _remove_if_empty(root, folders)
    return notes


def _new_files_first(steps: Mapping[str, Step]) -> list[str]:
    """Then edits, then removals. So a file that moves is on disk at every moment, under one name or both."""
    return sorted(steps, key=lambda path: (steps[path][0] is not None, steps[path][1] is None))


def _case_twin(root: Path, path: str, steps: Mapping[str, Step]) -> str | None:
    """The batch's other name for this file, where the file system ignores case and has it by that name."""
    if not os.path.lexists(root / path) or read_file(root, path):
        return None
    return next((each for each in steps if each != path and each.casefold() == path.casefold()), None)


def _check_unchanged(root: Path, path: str, before: File | None) -> None:
    if not matches(read_file(root, path), before):
        raise CannotEdit("The file changed meanwhile. Run the command again.", Position(path))


def _cannot_write(path: str, error: OSError) -> CannotEdit:
    return CannotEdit(f"The file cannot be written: {error.strerror}. Nothing was changed.", Position(path))


def _read_journal(root: Path) -> tuple[dict[str, Step], list[str]]:
    """It may have come with a copy of the project, so it gets no more rights than a fix has."""
    try:
        record = json.loads((root / JOURNAL).read_bytes())
        steps = {path: (_decoded(old), _decoded(new)) for path, (old, new) in record["steps"].items()}
        above = {up for path in steps for up in Path(path).parents}
        folders = [folder for folder in record["folders"] if Path(folder) in above]
        check_writable(root, steps)
        if above.isdisjoint(map(Path, steps)):
            return steps, folders
        cause = "It is damaged."
    except (ValueError, LookupError, TypeError, AttributeError):
        cause = "It is damaged."
    except CannotEdit as error:
        cause = str(error)
    raise AssayError(
        f"This record of a stopped fix cannot be used. {cause} Check your files with `git status`. "
        "Then move the record out of the project and keep it, as it holds their earlier text.",
        Position(JOURNAL),
    )


def _remove_if_empty(root: Path, folders: Iterable[str]) -> None:
    for folder in sorted(folders, key=len, reverse=True):
        with suppress(OSError):
            (root / folder).rmdir()


def _save(root: Path, path: str, before: File | None) -> str:
    if before is None:
        return " The fix made this file."
    name = f"{path}.orig"
    saved = File(before.content, None if before.link else before.mode)
    while os.path.lexists(root / name) and not saved.holds_same(read_file(root, name)):
        name += ".orig"
    put(root / name, saved, is_new=False)
    return f" Its text before the fix is in {name}."


def _encoded(file: File | None) -> list[Any] | None:
    return [base64.b64encode(file.content).decode(), file.mode, file.link] if file else None


def _decoded(listed: list[Any] | None) -> File | None:
    return File(base64.b64decode(listed[0]), listed[1], listed[2]) if listed else None
