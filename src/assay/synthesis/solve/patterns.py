"""Rules for `like` and regular expressions."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from assay.synthesis.solve.rules import rule, telling
from assay.synthesis.solve.values import text
from assay.synthesis.space.patterns import like_pattern, regex_of, text_matching


def _matching(pattern: str, value: Any) -> Iterator[str]:
    first = text_matching(pattern, 0)
    yield first
    if value:  # keeps what other demands have put there
        yield from (text(value) + first, first + text(value))
    yield from (text_matching(pattern, variant) for variant in (1, 2, 3))


def _spoiled(value: Any) -> list[str]:
    value = text(value or "")
    return ["other", value + "x", "x" + value, value[:-1], value[1:], "1", "-", ""]


def _is_like(value: Any, pattern: str, ignores_case: bool, escape: str = "\\") -> bool:
    flags = "(?si)" if ignores_case else "(?s)"
    return bool(regex_of(flags + like_pattern(pattern, escape)).fullmatch(text(value)))


def _like(wanted: bool, value: Any, pattern: str, _: bool = False, escape: str = "\\") -> Iterator[str]:
    if not wanted:
        yield from _spoiled(value)
        return
    pieces = [""]
    for part in re.findall(f"(?s){re.escape(escape)}.|.", pattern):
        pieces = [*pieces, ""] if part == "%" else [*pieces[:-1], pieces[-1] + part[-1]]
    yield "".join(pieces)
    for at in range(1, len(pieces)) if value else ():
        yield "".join([*pieces[:at], text(value), *pieces[at:]])
    yield from (filler.join(pieces) for filler in ("x", "1", " y "))
    core = "".join(pieces)
    for shape in (text(value or ""), "2024-01-10"):  # the column may be a number or a date
        yield from (shape[:at] + core + shape[at + len(core) :] for at in (0, len(shape) - len(core), 4))


def _wildcards_matter(value: Any, pattern: str, ignores_case: bool, *_: str) -> bool:
    is_bare = "%" in pattern and text(value).lower() == pattern.replace("%", "").lower()
    return not is_bare and not (ignores_case and _is_like(value, pattern, False))


def _found(value: Any, pattern: str, group: int, occurrence: int, otherwise: str) -> str | None:
    """`group` is -1 for the first if there is one. `otherwise` is "null" or "empty"."""
    compiled = regex_of(pattern)
    matches = list(compiled.finditer(text(value)))
    if len(matches) < occurrence:
        return None if otherwise == "null" else ""
    return matches[occurrence - 1][min(compiled.groups, 1) if group < 0 else group]


def _holding(wanted: Any, value: Any, pattern: str, _: int, occurrence: int, __: str) -> Iterator[str]:
    last = text_matching(pattern, 0, text(wanted))
    yield from (text_matching(pattern, 0) * (occurrence - 1) + last, text(wanted), text(value or "") + last)
    yield from (each * occurrence for each in _matching(pattern, value))


rule("like", _is_like, _like, lambda wanted, value, *_: [value if wanted else "other"])
telling(
    "like",
    lambda value, pattern, ignores_case, *_: [
        case(each)
        for each in _like(True, None, pattern)
        for case in ((str.swapcase,) if ignores_case else (str,))
    ],
    _wildcards_matter,
)
rule(
    "matches",
    lambda value, pattern, is_whole: bool(
        (regex_of(pattern).fullmatch if is_whole else regex_of(pattern).search)(text(value))
    ),
    lambda wanted, value, pattern, _: _matching(pattern, value) if wanted else _spoiled(value),
)
rule("found", _found, _holding, usual=lambda nth, *_: [nth + 1])
rule(
    "replace_matches",
    lambda value, pattern, new="", *_: regex_of(pattern).sub(re.sub(r"\$(\d)", r"\\\1", new), text(value)),
    lambda wanted, _, pattern, *__: [wanted, text_matching(pattern, 0, text(wanted))],
)
telling("replace_matches", lambda value, pattern, *_: list(_matching(pattern, value))[1:])
