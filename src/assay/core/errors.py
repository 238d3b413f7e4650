"""Failures that are expected, and so reach the user as a message and never as a traceback."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Position:
    """A place in a user's file. The path is relative to the project, with forward slashes."""

    path: str
    line: int | None = None
    column: int | None = field(default=None, compare=False)  # in characters, from 1

    @classmethod
    def at(cls, path: str, text: str, offset: int) -> Position:
        return cls(path, text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset))

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


class AssayError(Exception):
    """The message gives the cause and, where there is one, the remedy."""

    run_name = ""  # the one of several runs that the message names already

    def __init__(self, message: str, position: Position | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.position = position

    def __str__(self) -> str:
        return f"{self.position}: {self.message}" if self.position else self.message


class Unsupported(AssayError):
    """The user's code may be right, but assay cannot tell offline what the warehouse would do."""


def unanswerable(name: str) -> Unsupported:
    return Unsupported(f"assay cannot answer {name} offline. Override the macro that uses it in the test.")


def own_fault(error: Exception, subject: str) -> str:
    """The message for a bug in assay that was met on one `subject`, such as a test."""
    from traceback import extract_tb

    where = extract_tb(error.__traceback__)[-1].name
    return f"assay itself failed, in {where}: {error!r}. Please report it, with this {subject}."
