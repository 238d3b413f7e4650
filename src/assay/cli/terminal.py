"""Colour, notices and progress. All but a command's result goes to standard error."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import click

from assay.dbt.options import ProjectOptions
from assay.errors import AssayError
from assay.project.load import load_project
from assay.project.model import Project

Item = TypeVar("Item")
_PATIENCE_SECONDS = 1.0
_SECONDS_BETWEEN_LOG_LINES = 10


def style(text: str, **how: Any) -> str:
    """click.echo takes the colour out again when the output is no terminal."""
    return text if os.environ.get("NO_COLOR") else click.style(text, **how)


def notice(text: str) -> None:
    click.echo(style(text, dim=True), err=True)


def print_error(error: AssayError) -> None:
    click.echo(f"{style('error', fg='red', bold=True)}: {error}", err=True)


def count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def percent(part: int, whole: int) -> str:
    """Rounded down, so that only all is 100%."""
    return f"{1000 * part // whole / 10 if whole else 100:g}%"


def write_output(file: Path, content: bytes) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    except OSError as error:
        raise AssayError(f"{file} cannot be written: {error.strerror}.") from None


def load(options: ProjectOptions) -> Project:
    return load_project(options, lambda: notice("Parsing with dbt. The result is cached for later runs."))


def with_progress(items: Iterable[Item], total: int, label: str) -> Iterator[Item]:
    """Shows nothing for a short run, then a bar on a terminal, or now and then a line in a log."""
    remaining = enumerate(items, 1)
    is_terminal = sys.stderr.isatty()
    due = time.monotonic() + (_PATIENCE_SECONDS if is_terminal else _SECONDS_BETWEEN_LOG_LINES)
    for done, item in remaining:
        yield item
        if time.monotonic() > due and done < total:
            if is_terminal:
                yield from _with_bar(remaining, done, total, label)
                return
            notice(f"{label}: {done:,} of {total:,}")
            due = time.monotonic() + _SECONDS_BETWEEN_LOG_LINES


def _with_bar(remaining: Iterator[tuple[int, Item]], done: int, total: int, label: str) -> Iterator[Item]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (label, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=total, completed=done)
        for count, item in remaining:
            bar.update(task, completed=count)
            yield item
