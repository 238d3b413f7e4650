"""Notes what a piece of work reads, so that `--watch` can tell when to do it again."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from enum import IntEnum, auto
from pathlib import Path
from typing import TypeAlias

from assay.workspace.base import Kind, Workspace
from assay.workspace.cache import HeldMemo, Memo


class Read(IntEnum):  # which hashes several times faster than an Enum
    FILE = auto()  # by path
    FIXTURE = auto()  # a name that was looked up among the fixture files, found or not
    NODE = auto()  # what other nodes see of one, such as its table and config; by unique id
    ENTRY = auto()  # all that the manifest says of a node, by unique id
    CHILDREN = auto()  # which nodes read one, by its unique id
    SCHEMA = auto()  # by unique id
    MACRO = auto()  # by name
    WORD = auto()  # a text that every file was searched for
    DATA_TESTS = auto()
    ANYTHING = auto()


Reads: TypeAlias = set[tuple[Read, str]]
_current: ContextVar[Reads | None] = ContextVar("reads", default=None)


def note(what: Read, name: str = "") -> None:
    """A cache that outlives one test must call this, or `replay`, at each use, not only when it is filled."""
    if (reads := _current.get()) is not None:
        reads.add((what, name))


def replay(earlier: Reads) -> None:
    if (reads := _current.get()) is not None:
        reads |= earlier


@contextmanager
def recording() -> Iterator[Reads]:
    """What this thread reads in the block. A block around it does not see those."""
    reads: Reads = set()
    token = _current.set(reads)
    try:
        yield reads
    finally:
        _current.reset(token)


class Recorded(Workspace):
    """Notes each file that is read. `beneath` may be replaced by a newer view of the same folder."""

    def __init__(self, beneath: Workspace) -> None:
        self.root, self.beneath = beneath.root, beneath
        self.memos: dict[Path, HeldMemo] = {}

    def memo(self, file: Path) -> Memo:
        if file not in self.memos:
            self.memos[file] = HeldMemo(file)
        return self.memos[file]

    def kind(self, path: str) -> Kind | None:
        return self.beneath.kind(path)

    def entries(self, folder: str) -> Mapping[str, Kind]:
        return self.beneath.entries(folder)

    def read_bytes(self, path: str) -> bytes:
        note(Read.FILE, path)
        return self.beneath.read_bytes(path)
