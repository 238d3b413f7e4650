"""Counts of past runs. The file is a SQLite database, whose locking lets several reports share it."""

from __future__ import annotations

import sqlite3
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from assay.errors import AssayError, Position
from assay.report.artifacts import Run, moment

HISTORY_FILE = "assay_history.db"
VERSION = 1
COUNTED = ("passed", "warned", "failed", "errored", "not_run")
_APPLICATION = int.from_bytes(b"asay", "big")
_SECONDS_TO_WAIT = 60
_TABLE = """create table runs (
  invocation_id text primary key, project text not null, target text not null, finished_at text not null,
  passed integer not null, warned integer not null, failed integer not null, errored integer not null,
  not_run integer not null
)"""
_REMEDY = "Restore it, move it away to start a new trend, or pass --history FILE. It was not changed."


@dataclass(frozen=True)
class PastRun:
    finished_at: datetime
    counts: Mapping[str, int]


def record(
    file: Path, project: str, target: str, run: Run | None, counts: Mapping[str, int]
) -> list[PastRun]:
    """Adds the run unless it is there, and gives all of this project and target, the oldest first."""
    if run is None and not file.exists():
        return []
    position = Position(str(file))
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(file, timeout=_SECONDS_TO_WAIT, isolation_level=None)) as database:
            database.execute("begin immediate")  # closing takes back whatever is not committed
            _prepare(database, file)
            if run:
                row = (run.invocation_id, project, target, run.finished_at.isoformat())
                database.execute(
                    "insert or ignore into runs values (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    (*row, *(counts.get(name, 0) for name in COUNTED)),
                )
            found = database.execute(
                f"select finished_at, {', '.join(COUNTED)} from runs"
                " where project = ? and target = ? order by finished_at, rowid",
                (project, target),
            )
            runs = [PastRun(moment(at), dict(zip(COUNTED, map(int, n), strict=True))) for at, *n in found]
            database.execute("commit")
            return runs
    except (OSError, sqlite3.Error, ValueError, TypeError) as error:
        raise AssayError(f"The history cannot be used ({error}). {_REMEDY}", position) from None


def _prepare(database: sqlite3.Connection, file: Path) -> None:
    application, version, soundness = (
        database.execute(f"pragma {name}").fetchone()[0]
        for name in ("application_id", "user_version", "quick_check")
    )
    if file.stat().st_size == 0:
        database.execute(f"pragma application_id = {_APPLICATION}")
        database.execute(f"pragma user_version = {VERSION}")
        database.execute(_TABLE)
    elif application != _APPLICATION:
        raise sqlite3.DatabaseError("assay did not write it")
    elif version > VERSION:
        message = f"The history has version {version}, and this assay reads {VERSION}. Upgrade assay."
        raise AssayError(message, Position(str(file)))
    elif soundness != "ok":
        raise sqlite3.DatabaseError("it is damaged")
