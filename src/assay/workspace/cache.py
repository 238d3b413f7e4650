"""Files that only save time: one that is missing, damaged or cannot be written is no error."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from assay import __version__

Facts = dict[str, list[Any]]  # by name: the digest of its source, and the fact


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def read_cached(file: Path) -> bytes | None:
    try:
        seal, _, content = file.read_bytes().partition(b"\n")
    except OSError:
        return None
    return content if seal == _seal(file, content) else None


def write_cached(file: Path, content: bytes) -> None:
    # All runs share one draft, so that killed ones leave no pile. If two mix their writes, the seal shows it.
    draft = file.with_name(f"{file.name}.tmp")
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(_seal(file, content) + b"\n" + content)
        draft.replace(file)


def origin(folder: Path) -> str:
    """Differs in every copy of the folder. It belongs in the key of anything that dbt would run as Jinja.

    A seal shows only damage, so a cache that was restored or committed may hold any text. But nobody can
    choose the inode of a file, or the time when it last changed.
    """
    mark = folder / "origin"
    try:
        if not mark.exists():
            folder.mkdir(parents=True, exist_ok=True)
            mark.write_bytes(b"")
        status = mark.lstat()
    except OSError:
        return os.urandom(16).hex()
    return f"{status.st_ino} {status.st_ctime_ns}"


def _seal(file: Path, content: bytes) -> bytes:
    return f"assay {__version__} {file.name} {digest(content)}".encode()


class Memo:
    """Facts that are slow to work out, each kept for as long as what it came from stays the same."""

    def __init__(self, file: Path) -> None:
        self._file = file
        stored = json.loads(read_cached(file) or "{}")
        self._facts: Facts = stored.get(code_stamp(), {})
        self._new: Facts = {}
        self._is_unsaved = False
        self._other: Facts = {}

    def borrow_from(self, other: Memo) -> None:
        """For the memo of another revision, where most facts have the same source."""
        self._other = other._facts

    def get(self, name: str, source: bytes, work_out: Callable[[], Any]) -> Any:
        """`work_out` must give plain JSON data."""
        key = digest(source)
        fact = self._facts.get(name)
        if fact is None or fact[0] != key:
            fact = self._other.get(name)
            fact = fact if fact and fact[0] == key else [key, work_out()]
            self._facts[name] = self._new[name] = fact
        return fact[1]

    def take_new(self) -> Facts:
        """For a worker to hand to the process that saves."""
        new, self._new = self._new, {}
        return new

    def update(self, facts: Facts) -> None:
        self._facts.update(facts)
        self._is_unsaved |= bool(facts)

    def save(self) -> None:
        if self.take_new() or self._is_unsaved:
            write_cached(self._file, json.dumps({code_stamp(): self._facts}).encode())
            self._is_unsaved = False


class HeldMemo(Memo):
    """For a process that asks the same again and again. It is written only by `flush`."""

    def __init__(self, file: Path) -> None:
        super().__init__(file)
        self._last: dict[str, tuple[bytes, Any]] = {}

    def get(self, name: str, source: bytes, work_out: Callable[[], Any]) -> Any:
        last = self._last.get(name)
        if last is None or last[0] != source:
            last = self._last[name] = source, super().get(name, source, work_out)
        return last[1]

    def save(self) -> None:
        pass

    def flush(self) -> None:
        super().save()


@cache
def code_stamp() -> str:
    """A build from git can differ under the same version. A new install of the same code does not."""
    stamp = hashlib.sha256()
    for path in sorted(_source_files(str(Path(__file__).parents[1]))):
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            stamp.update(file.read())
    return stamp.hexdigest()


def _source_files(folder: str) -> Iterator[str]:
    """Every run asks, and `pathlib` takes several times as long."""
    for entry in os.scandir(folder):
        if entry.name.endswith(".py"):
            yield entry.path
        elif entry.name != "__pycache__" and entry.is_dir():
            yield from _source_files(entry.path)
