"""Text that matches a regular expression."""

from __future__ import annotations

import re
import string
import warnings
from functools import lru_cache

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
def regex_of(pattern: str) -> re.Pattern[str]:
    pattern = re.sub(r"\[:(\w+):\]", lambda found: _CLASSES[found[1]], pattern)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about syntax that a later Python may read otherwise
        return re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", pattern))


@lru_cache(maxsize=2048)
def text_matching(pattern: str, variant: int, group: str | None = None) -> str:
    """Text that is likely to match. Later variants take later alternatives. `group` stands for the first."""
    levels: list[tuple[str, list[str]]] = [("", [""])]  # each open bracket, and its alternatives so far
    for atom, mark, count in _TOKEN.findall(regex_of(pattern).pattern):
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


def like_pattern(pattern: str, escape: str = "\\") -> str:
    parts = re.findall(f"(?s){re.escape(escape)}.|.", pattern)
    return "".join({"%": ".*", "_": "."}.get(part) or re.escape(part[-1]) for part in parts)
