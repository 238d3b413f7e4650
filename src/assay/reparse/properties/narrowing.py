"""Cuts from two texts of a YAML file the entries that both have, so that only an edit is parsed."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from itertools import pairwise

_SECTION = re.compile(r"\n(?=[^\s#-])")
_ITEM = re.compile(r"\n *- ")
_ANCHOR = re.compile(r"&(?<![^\s\[{,]&)[\w-]")
_ANCHOR_OR_ALIAS = re.compile(r"[&*][\w-]")

Piece = tuple[str, str, bool]  # the first line of its section, its text, and whether it may be cut


def narrowed(old: str, new: str, is_wanted: Callable[[str], bool]) -> tuple[str, str]:
    """An entry whose text `is_wanted` stays, as does any that another may lean on."""
    before, after = _pieces(old), _pieces(new)
    has_anchors = bool(_ANCHOR.search(old) or _ANCHOR.search(new))
    counts = Counter(after)
    same = {
        piece
        for piece, count in Counter(before).items()
        if piece[2] and count == counts[piece] == 1
        if not is_wanted(piece[1]) and not (has_anchors and _ANCHOR_OR_ALIAS.search(piece[1]))
    }
    # The first entry of a list stays in both texts, or the list could be left empty.
    same -= {following for pieces in (before, after) for head, following in pairwise(pieces) if not head[2]}
    return "".join(p[1] for p in before if p not in same), "".join(p[1] for p in after if p not in same)


def _pieces(text: str) -> list[Piece]:
    pieces: list[Piece] = []
    for section in _cut(text, _SECTION):
        key = section.partition("\n")[0]
        first = _ITEM.search(section) if re.fullmatch(r"\w+:\s*(#.*)?", key) else None
        head, *items = _cut(section, re.compile(first[0])) if first else [section]
        pieces += [(key, head, False), *((key, item, True) for item in items)]
    return pieces


def _cut(text: str, line_break: re.Pattern[str]) -> list[str]:
    starts = [0, *(found.start() + 1 for found in line_break.finditer(text)), len(text)]
    return [text[start:end] for start, end in pairwise(starts)]
