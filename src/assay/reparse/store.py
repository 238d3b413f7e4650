"""The cached parses.

Each has a small record, `state-KEY`: its files' digests, and how it differs from the parse of dbt's that it
grew from. That one is `parse-KEY`, and `texts-N-KEY` hold the files that dbt was given for it.
"""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from assay.dbt.manifest import Changes, Manifest
from assay.dbt.parse_input import ParseInput
from assay.workspace.cache import code_stamp, digest, read_cached, write_cached

_PARSES_KEPT = 4  # enough to switch between targets or branches
_STATES_KEPT = 8
_SHARES = 16  # of the texts, so that one edit does not read them all


class NeedsDbt(Exception):
    """Only dbt can say what an edit does. The message says why."""


@dataclass(frozen=True)
class State:
    base: str  # the key of dbt's parse
    context: str  # stands for the program, the target, the vars and the environment
    digests: Mapping[str, str]
    stamp: str = ""  # of the code that applied the edits, if there are any
    texts: Mapping[str, str] = field(default_factory=dict)  # of the files edited since dbt's parse
    core: Changes = field(default_factory=dict)
    rest: Changes = field(default_factory=dict)


@dataclass(frozen=True)
class Earlier:
    """A cached parse of other files than today's."""

    state: State
    manifest: Manifest
    folder: Path

    def content(self, path: str) -> bytes | None:
        """None if there was no such file. Its plain SQL and unit tests may be of another day."""
        if path not in self.state.digests:
            return None
        texts = self.state.texts
        if path not in texts:
            texts = json.loads(read_cached(self.folder / f"texts-{_share(path)}-{self.state.base}") or "{}")
        if path not in texts:
            raise NeedsDbt(f"the earlier text of {path} was not kept")
        return texts[path].encode("latin-1")


class ParseStore:
    def __init__(self, caches: Path, inputs: ParseInput, context: Iterable[object]) -> None:
        self.inputs = inputs
        self._context = digest(json.dumps(list(context), default=repr).encode())
        self.key = inputs.key(self._context)[:32]
        self._caches = caches
        self._folder = caches / inputs.workspace.cache_name

    def exact(self) -> Manifest | None:
        """A revision or an unsaved text often has the same Jinja as the disk, and so the same parse."""
        found = (self._open(state, folder) for state, folder in self._states(f"state-{self.key}"))
        return next((earlier.manifest for earlier in found if earlier), None)

    def nearest(self) -> Earlier:
        today = self.inputs.digests.items()
        states = []
        for state, folder in self._states("state-*"):
            states.append((distance := len(today ^ state.digests.items()), state, folder))
            if distance <= 2:  # one edited file
                break
        for _, state, folder in sorted(states, key=lambda found: found[0]):
            if earlier := self._open(state, folder):
                return earlier
        raise NeedsDbt("no parse is cached for this dbt, target, vars and environment")

    def save(self, content: bytes) -> Manifest:
        """Keeps what dbt has parsed."""
        write_cached(self._folder / f"parse-{self.key}", content)
        shares: dict[int, list[str]] = {}
        for path in self.inputs.contents.keys() - self.inputs.package_paths:
            shares.setdefault(_share(path), []).append(path)
        for share, paths in shares.items():
            write_cached(self._folder / f"texts-{share}-{self.key}", json.dumps(self._texts(paths)).encode())
        self._write(State(self.key, self._context, self.inputs.digests))
        return Manifest(content, self.key)

    def save_edits(self, earlier: Earlier, paths: Iterable[str], core: Changes, rest: Changes) -> None:
        old = earlier.state
        texts = {**old.texts, **self._texts(self.inputs.contents.keys() & paths)}
        state = replace(old, digests=self.inputs.digests, stamp=code_stamp(), texts=texts)
        self._write(replace(state, core=_merged(old.core, core), rest=_merged(old.rest, rest)))

    def _texts(self, paths: Iterable[str]) -> dict[str, str]:
        return {path: self.inputs.contents[path].decode("latin-1") for path in paths}

    def _write(self, state: State) -> None:
        write_cached(self._folder / f"state-{self.key}", json.dumps(vars(state)).encode())
        with suppress(OSError):
            parses = _newest_first(self._folder.glob("parse-*"))
            bases = [file.name.removeprefix("parse-") for file in parses]
            # The record of one of dbt's parses lasts as long as that parse.
            states = [f for f in self._folder.glob("state-*") if f.name.removeprefix("state-") not in bases]
            old = [file for base in bases[_PARSES_KEPT:] for file in self._folder.glob(f"*-{base}")]
            for file in (*old, *_newest_first(states)[_STATES_KEPT:]):
                file.unlink(missing_ok=True)

    def _states(self, pattern: str) -> Iterator[tuple[State, Path]]:
        for file in _newest_first([*self._caches.glob(pattern), *self._caches.glob(f"*/{pattern}")]):
            fields: dict[str, Any] = json.loads(read_cached(file) or "{}")
            if fields.get("context") == self._context and fields["stamp"] in ("", code_stamp()):
                yield State(**fields), file.parent

    def _open(self, state: State, beside: Path) -> Earlier | None:
        name = f"parse-{state.base}"
        for file in (beside / name, self._caches / name, *self._caches.glob(f"*/{name}")):
            if content := read_cached(file):
                return Earlier(state, Manifest(content, self.key, state.core, state.rest), file.parent)
        return None


def _share(path: str) -> int:
    return zlib.crc32(os.fsencode(path)) % _SHARES


def _merged(old: Changes, new: Changes) -> Changes:
    return {name: {**old.get(name, {}), **new.get(name, {})} for name in {*old, *new}}


def _newest_first(files: Iterable[Path]) -> list[Path]:
    times = {}
    for file in files:
        with suppress(OSError):  # another run may just have removed it
            times[file] = file.stat().st_mtime_ns
    return sorted(times, key=times.__getitem__, reverse=True)
