"""LIKE, and POSIX regular expressions."""

from __future__ import annotations

import re
from functools import partial

from assay.engine.translate.binder import Binder
from assay.engine.translate.catalog import Catalog
from assay.engine.translate.typed import Typed
from assay.sql.problems import UnsupportedSql
from assay.warehouses.shared.posix import ATOM, all_found, compiled, found
from assay.warehouses.snowflake.variant import documents

functions = Catalog()
python = functions.python


def _like(operator: str, _binder: Binder, text: Typed, pattern: Typed, *escape: Typed) -> str:
    return f"{text.sql} {operator} {pattern.sql}" + "".join(f" ESCAPE {mark.sql}" for mark in escape)


for _operator in ("like", "ilike"):
    functions.builder(f"{_operator}(text, text, text?) -> bool")(partial(_like, _operator))


def _from(text: str, pattern: str, start: int, occurrence: int, flags: str) -> list[re.Match[str]]:
    if occurrence < 1:
        raise UnsupportedSql(f"The occurrence {occurrence} is not supported.")
    return all_found(text, pattern, start, flags)[occurrence - 1 :]


def _nth(text: str, pattern: str, start: int, occurrence: int, flags: str) -> re.Match[str] | None:
    matches = (
        found(text, pattern, start, flags)
        if occurrence == 1
        else _from(text, pattern, start, occurrence, flags)
    )
    return next(iter(matches), None)


def _group(match: re.Match[str], flags: str, group: int | None) -> int:
    number = int("e" in flags and match.re.groups > 0) if group is None else group
    if not 0 <= number <= match.re.groups or match[number] is None:
        raise UnsupportedSql(f"Taking group {number}, which is not part of the match, is not supported.")
    return number


@python("regexp_like, rlike(text, text, text?) -> bool")
def regexp_like(text: str, pattern: str, flags: str = "c") -> bool:
    # A whole text matches or not, however little each part prefers to take.
    atoms = (atom[0] if atom in ("+?", "*?") else atom for atom in ATOM.findall(pattern))
    return compiled("".join(atoms), flags).fullmatch(text) is not None


@python("regexp_count(text, text, int8?, text?) -> int8")
def regexp_count(text: str, pattern: str, start: int = 1, flags: str = "c") -> int:
    return len(all_found(text, pattern, start, flags))


@python("regexp_substr(text, text, int8?, int8?, text?, int8?) -> text")
def regexp_substr(
    text: str, pattern: str, start: int = 1, occurrence: int = 1, flags: str = "c", group: int | None = None
) -> str | None:
    match = _nth(text, pattern, start, occurrence, flags)
    return match[_group(match, flags, group)] if match else None


@python("regexp_substr_all, regexp_extract_all(text, text, int8?, int8?, text?, int8?) -> array")
def regexp_substr_all(
    text: str, pattern: str, start: int = 1, occurrence: int = 1, flags: str = "c", group: int | None = None
) -> str:
    return documents.dump(
        [m[_group(m, flags, group)] for m in _from(text, pattern, start, occurrence, flags)]
    )


@python("regexp_instr(text, text, int8?, int8?, int8?, text?, int8?) -> int8")
def regexp_instr(
    text: str,
    pattern: str,
    start: int = 1,
    occurrence: int = 1,
    end: int = 0,
    flags: str = "c",
    group: int | None = None,
) -> int:
    match = _nth(text, pattern, start, occurrence, flags)
    return match.span(_group(match, flags, group))[bool(end)] + start if match else 0


@python("regexp_replace(text, text, text?, int8?, int8?, text?) -> text")
def regexp_replace(
    text: str, pattern: str, replacement: str = "", start: int = 1, occurrence: int = 0, flags: str = "c"
) -> str:
    matches = _from(text, pattern, start, occurrence or 1, flags)
    for match in reversed(matches[:1] if occurrence else matches):
        new = re.sub(r"\\(.?)", partial(_backreference, match), replacement)
        text = text[: match.start() + start - 1] + new + text[match.end() + start - 1 :]
    return text


def _backreference(match: re.Match[str], escape: re.Match[str]) -> str:
    if escape[1] == "\\":
        return "\\"
    if not escape[1].isdigit() or int(escape[1]) > match.re.groups:
        raise UnsupportedSql(f"'{escape[0]}' in a replacement is not supported.")
    return match[int(escape[1])] or ""
