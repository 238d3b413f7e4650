"""What every source of a project's files can do."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from pathlib import Path

from assay.core.errors import AssayError, Position
from assay.files.text import MOST_BYTES, decode
from assay.workspace.cache import Memo


class Kind(Enum):
    FILE = auto()
    FOLDER = auto()
    LINKED_FOLDER = auto()


class Workspace(ABC):
    """A path has forward slashes and starts at `root`. It may be absolute, or lead out with `..`."""

    root: Path  # the project's folder on disk
    cache_name = ""  # its own folder among the caches, so that it pushes out nothing of the disk's

    @abstractmethod
    def kind(self, path: str) -> Kind | None:
        """None if nothing is there."""

    @abstractmethod
    def entries(self, folder: str) -> Mapping[str, Kind]:
        """By name, in no order. Empty if there is no such folder."""

    @abstractmethod
    def read_bytes(self, path: str) -> bytes: ...

    def memo(self, file: Path) -> Memo:
        return Memo(file)

    def read_text(self, path: str) -> str:
        return decode(self.read_bytes(path), path)

    def exists(self, path: str) -> bool:
        return self.kind(path) is not None

    def is_file(self, path: str) -> bool:
        return self.kind(path) is Kind.FILE

    def is_dir(self, path: str) -> bool:
        return self.kind(path) in (Kind.FOLDER, Kind.LINKED_FOLDER)

    def walk(self, folder: str) -> Iterator[str]:
        """A folder's files by name, then those of its folders. Like dbt, it enters no linked folder."""
        entries = sorted(self.entries(folder).items())
        inside = "" if folder == "." else f"{folder}/"
        yield from (inside + name for name, kind in entries if kind is Kind.FILE)
        for name, kind in entries:
            if kind is Kind.FOLDER:
                yield from self.walk(inside + name)


def check_size(size: int, path: str) -> None:
    if size > MOST_BYTES:
        limit = MOST_BYTES // 1024**2
        raise AssayError(f"The file is over the limit of {limit} MB. Make it smaller.", Position(path))


def unreadable(path: str, cause: str | None = "No such file or directory") -> AssayError:
    return AssayError(f"The file cannot be read: {cause}.", Position(path))
