"""A project's files as they are saved now."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from assay.workspace.base import Kind, Workspace, check_size, unreadable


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
        try:
            # Every start reads every file, and making a Path for each takes as long as reading it.
            is_whole = path.startswith(("/", "\\")) or path[1:2] == ":"
            with open(self.root / path if is_whole else self._prefix + path, "rb", 0) as file:  # noqa: PTH123
                check_size(os.fstat(file.fileno()).st_size, path)
                return file.read()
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
