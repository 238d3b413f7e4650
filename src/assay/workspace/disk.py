"""A project's files as they are saved now."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from assay.workspace.base import Kind, Workspace, check_size, unreadable

_READ_BYTES = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_SMALL_FILE = 64 * 1024


class Disk(Workspace):
    def __init__(self, root: Path) -> None:
        self.root = root
        self._prefix = os.path.join(root, "")  # noqa: PTH118

    def kind(self, path: str) -> Kind | None:
        file = self.root / path
        if file.is_dir():
            return Kind.LINKED_FOLDER if file.is_symlink() else Kind.FOLDER
        return Kind.FILE if file.is_file() else None

    def entries(self, folder: str) -> Mapping[str, Kind]:
        try:
            with os.scandir(self.root / folder) as found:
                return {entry.name: _kind_of(entry) for entry in found}
        except OSError:
            return {}

    def read_bytes(self, path: str) -> bytes:
        # Every start reads every file, and making a Path or a file object takes as long as reading.
        is_whole = path.startswith(("/", "\\")) or path[1:2] == ":"
        try:
            file = os.open(self.root / path if is_whole else self._prefix + path, _READ_BYTES)
            try:
                parts = [os.read(file, _SMALL_FILE)]
                while more := os.read(file, _SMALL_FILE):
                    parts.append(more)
                    check_size(os.fstat(file).st_size, path)
                return b"".join(parts)
            finally:
                os.close(file)
        except OSError as error:
            raise unreadable(path, error.strerror) from None


class FrozenDisk(Workspace):
    """Each file and folder stays as it was when it was first looked at."""

    def __init__(self, root: Path) -> None:
        self.root, disk = root, Disk(root)
        self._kind, self._entries, self._bytes = cache(disk.kind), cache(disk.entries), cache(disk.read_bytes)

    def kind(self, path: str) -> Kind | None:
        return self._kind(path)

    def entries(self, folder: str) -> Mapping[str, Kind]:
        return self._entries(folder)

    def read_bytes(self, path: str) -> bytes:
        return self._bytes(path)


def _kind_of(entry: os.DirEntry[str]) -> Kind:
    """A link that leads nowhere is a file, so that reading it reports it."""
    with suppress(OSError):
        if entry.is_dir():
            return Kind.LINKED_FOLDER if entry.is_symlink() else Kind.FOLDER
    return Kind.FILE
