"""Cuts from two texts of a YAML file the entries that both have, so that only an edit is parsed."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from assay.files.yaml_section import ANCHOR

_SECTION = re.compile(r"\n(?=[^\s#-])")
_ITEM = re.compile(r"\n *- ")
_ANCHOR_OR_ALIAS = re.compile(r"[&*][\w-]")
_LONG_SOURCE = 4000  # characters. A shorter one stays whole, as a new table is made after one of the others.


class _Piece(NamedTuple):
    around: str  # what else decides its meaning: its section's key, or the rest of its source
    text: str
    is_entry: bool


def narrowed(old: str, new: str, is_wanted: Callable[[str], bool]) -> tuple[str, str]:
    """An entry whose text `is_wanted` stays, as does any that has to do with an anchor."""
    before, after = _pieces(old), _pieces(new)
    has_anchors = bool(ANCHOR.search(old) or ANCHOR.search(new))

    def must_stay(text: str) -> bool:
        return is_wanted(text) or (has_anchors and bool(_ANCHOR_OR_ALIAS.search(text)))

    counts = Counter(after)
    cut = {
        piece
        for piece, count in Counter(before).items()
        if piece.is_entry and count == counts[piece] == 1 and not must_stay(piece.around + piece.text)
    }
    # The first entry of a list stays too, or the list could be left empty.
    cut -= {first for pieces in (before, after) for head, first in pairwise(pieces) if not head.is_entry}
    old, new = ("".join(piece.text for piece in pieces if piece not in cut) for pieces in (before, after))
    return old, new


def _pieces(text: str) -> list[_Piece]:
    pieces = []
    for section in _split(text, _SECTION):
        key = section.partition("\n")[0]
        for piece in _list_pieces(section, key):
            is_long_source = piece.is_entry and key.startswith("sources:") and len(piece.text) > _LONG_SOURCE
            pieces += _source_pieces(piece) if is_long_source else [piece]
    return pieces


def _source_pieces(source: _Piece) -> list[_Piece]:
    indent = " " * (source.text.index("- ") + 2)
    parts = _split(source.text, re.compile(rf"\n(?={indent}[^\s#-])"))
    others = [part for part in parts if not part.startswith(f"{indent}tables:")]
    around = source.around + "".join(others)
    return [
        piece
        for part in parts
        for piece in ([_Piece(around, part, False)] if part in others else _list_pieces(part, around))
    ]


def _list_pieces(text: str, around: str) -> list[_Piece]:
    """Of a key with its value."""
    first = _ITEM.search(text) if re.match(r" *\w+: *(#.*)?\n", text) else None
    head, *entries = _split(text, re.compile(first[0])) if first else [text]
    return [_Piece(around, head, False), *(_Piece(around, entry, True) for entry in entries)]


def _split(text: str, line_break: re.Pattern[str]) -> list[str]:
    starts = [0, *(found.start() + 1 for found in line_break.finditer(text)), len(text)]
    return [text[start:end] for start, end in pairwise(starts)]
