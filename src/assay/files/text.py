"""Turns a user's file into text."""

from __future__ import annotations

import io

from assay.core.errors import AssayError, Position

MOST_BYTES = 64 * 1024 * 1024


def decode(content: bytes, path: str, *, keep_line_ends: bool = False) -> str:
    """UTF-8 text with no byte order mark, and \\n at the end of lines."""
    try:
        return io.TextIOWrapper(
            io.BytesIO(content), "utf-8-sig", newline="" if keep_line_ends else None
        ).read()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise AssayError("The file is not UTF-8 text. Save it as UTF-8.", Position(path, line)) from None
