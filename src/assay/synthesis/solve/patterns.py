"""Rules for `like` and regular expressions, and text that matches them."""

from __future__ import annotations

import re
import string
import warnings
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from assay.synthesis.solve.rules import rule, telling
from assay.synthesis.solve.values import text

_CLASSES = {
    "alpha": "a-zA-Z",
    "digit": "0-9",
    "alnum": "a-zA-Z0-9",
    "space": r"\s",
    "upper": "A-Z",
    "lower": "a-z",
}
_TOKEN = re.compile(
    r"(\(\?[a-z]+\)|\((?:\?(?:P?<\w+>|<?[=!]|[a-z]*:))?|\[\^?\]?(?:\\.|[^\]])*\]|\\.|.)"
    r"(?:([*+?])|\{(\d+)(?:,\d*)?\})?\??",
    re.DOTALL,
)
_LETTERS = "a1b2" + string.ascii_letters + string.digits + " " + string.punctuation


@lru_cache(maxsize=512)
def _compiled(pattern: str) -> re.Pattern[str]:
    pattern = re.sub(r"\[:(\w+):\]", lambda found: _CLASSES[found[1]], pattern)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about syntax that a later Python may read otherwise
        return re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", pattern))


@lru_cache(maxsize=2048)
def _example(pattern: str, variant: int, group: str | None = None) -> str:
    """Text that is likely to match. Later variants take later alternatives. `group` stands for the first."""
    levels: list[tuple[str, list[str]]] = [("", [""])]  # each open bracket, and its alternatives so far
    for atom, mark, count in _TOKEN.findall(_compiled(pattern).pattern):
        if atom == "|":
            levels[-1][1].append("")
            continue
        if atom[0] == "(" and atom[-1] != ")":
            levels.append((atom, [""]))
            continue
        if atom == ")":
            opening, alternatives = levels.pop()
            piece = "" if opening[-1] in "=!" else alternatives[variant % len(alternatives)]
            if group is not None and opening == "(":
                piece, group, mark = group, None, ""
        elif atom in ("^", "$", r"\b", r"\A", r"\Z") or atom[0] == "(":
            piece = ""
        else:
            fitting = re.findall(atom, _LETTERS) or [atom[-1]]
            piece = fitting[variant % len(fitting)]
        levels[-1][1][-1] += piece * (int(count) if count else variant % 2 if mark in ("*", "?") else 1)
    return levels[0][1][variant % len(levels[0][1])]


def _matching(pattern: str, value: Any) -> Iterator[str]:
    first = _example(pattern, 0)
    yield first
    if value:  # keeps what other demands have put there
        yield from (text(value) + first, first + text(value))
    yield from (_example(pattern, variant) for variant in (1, 2, 3))


def _spoiled(value: Any) -> list[str]:
    value = text(value or "")
    return ["other", value + "x", "x" + value, value[:-1], value[1:], "1", "-", ""]


@lru_cache(maxsize=512)
def like_pattern(pattern: str, escape: str = "\\") -> str:
    parts = re.findall(f"(?s){re.escape(escape)}.|.", pattern)
    return "".join({"%": ".*", "_": "."}.get(part) or re.escape(part[-1]) for part in parts)


def _is_like(value: Any, pattern: str, ignores_case: bool, escape: str = "\\") -> bool:
    flags = "(?si)" if ignores_case else "(?s)"
    return bool(_compiled(flags + like_pattern(pattern, escape)).fullmatch(text(value)))


def _like(wanted: bool, value: Any, pattern: str, _: bool = False, escape: str = "\\") -> Iterator[str]:
    if not wanted:
        yield from _spoiled(value)
        return
    pieces = [re.sub(re.escape(escape) + "(.)", r"\1", piece) for piece in pattern.split("%")]
    yield "".join(pieces)
    for at in range(1, len(pieces)) if value else ():
        yield "".join([*pieces[:at], text(value), *pieces[at:]])
    yield from (filler.join(pieces) for filler in ("x", "1", " y "))


def _wildcards_matter(value: Any, pattern: str, ignores_case: bool, *_: str) -> bool:
    is_bare = "%" in pattern and text(value).lower() == pattern.replace("%", "").lower()
    return not is_bare and not (ignores_case and _is_like(value, pattern, False))


def _found(value: Any, pattern: str, group: int, occurrence: int, otherwise: str) -> str | None:
    """`group` is -1 for the first if there is one. `otherwise` is "null" or "empty"."""
    compiled = _compiled(pattern)
    matches = list(compiled.finditer(text(value)))
    if len(matches) < occurrence:
        return None if otherwise == "null" else ""
    return matches[occurrence - 1][min(compiled.groups, 1) if group < 0 else group]


def _holding(wanted: Any, value: Any, pattern: str, _: int, occurrence: int, __: str) -> Iterator[str]:
    last = _example(pattern, 0, text(wanted))
    yield from (_example(pattern, 0) * (occurrence - 1) + last, text(wanted))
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
        (_compiled(pattern).fullmatch if is_whole else _compiled(pattern).search)(text(value))
    ),
    lambda wanted, value, pattern, _: _matching(pattern, value) if wanted else _spoiled(value),
)
rule("found", _found, _holding, usual=lambda nth, *_: [nth + 1])
rule(
    "replace_matches",
    lambda value, pattern, new="", *_: _compiled(pattern).sub(re.sub(r"\$(\d)", r"\\\1", new), text(value)),
    lambda wanted, _, pattern, *__: [wanted, _example(pattern, 0, text(wanted))],
)
telling("replace_matches", lambda value, pattern, *_: list(_matching(pattern, value))[1:])
