"""LIKE, SIMILAR TO and regular expressions."""

from __future__ import annotations

import re
from functools import partial
from itertools import islice

from assay.engine.translate.binder import Binder
from assay.engine.translate.catalog import Catalog
from assay.engine.translate.typed import Typed
from assay.sql.problems import UnsupportedSql
from assay.warehouses.postgres import patterns as postgres
from assay.warehouses.redshift.types import TEXT, is_padded
from assay.warehouses.shared import posix

functions = Catalog(postgres.functions.only("~ ~* !~ !~*"))
python = functions.python
python("similar to(text, text, text?) -> bool")(postgres.similar_to)

# What Python reads otherwise than PCRE does, or only in some versions.
_NOT_PYTHON = re.compile(r"\[:\w+:\]|\\(?![dDsSwWbBnrt])[a-zA-Z]|[*+?}]\+|\(\?[^:=!<]|\{,")


def _ascii_lower(text: str) -> str:
    return text.encode().lower().decode()


def _like(ignores_case: bool, binder: Binder, text: Typed, pattern: Typed, *escape: Typed) -> str:
    if is_padded(text.type):  # LIKE sees the padding of a CHAR
        text = Typed(f"rpad({text.sql}, {text.type.size}, ' ')", TEXT)
    text = binder.cast(text, TEXT)
    if ignores_case:
        if any((mark.literal or "a").isalpha() for mark in escape):
            raise UnsupportedSql("ILIKE with this escape is not supported.")
        text, pattern = (
            Typed(binder.python(_ascii_lower, [each], TEXT), TEXT, each.literal) for each in (text, pattern)
        )
    return postgres.like(binder, text, pattern, *escape)


functions.builder("like(any, text, text?) -> bool")(partial(_like, False))
functions.builder("ilike(any, text, text?) -> bool")(partial(_like, True))


def _matches(text: str, pattern: str, start: int, flags: str, most: int = 0) -> list[re.Match[str]]:
    """In the text from `start` on. At most `most` of them, unless that is 0."""
    refused = UnsupportedSql(f"The regular expression '{pattern}' is not supported for this text and flags.")
    is_about_lines = "\n" in text and set(re.sub(r"\\.|\[[^]]*\]", "", pattern)) & set(".^$")
    is_about_letters = not text.isascii() and re.search(r"\\[wWbB]|\[:", pattern)
    if set(flags) - set("ciep") or is_about_lines or is_about_letters or not pattern:
        raise refused
    if "p" not in flags:
        search = posix.found if most == 1 else posix.all_found
        return [*islice(search(text, pattern, start, flags), most or None)]
    ignores_case = flags.rfind("i") > flags.rfind("c")
    if _NOT_PYTHON.search(pattern) or start > 1 or (ignores_case and not pattern.isascii()):
        raise refused
    try:
        matches = list(re.finditer(pattern, text, re.ASCII | re.IGNORECASE * ignores_case))
    except re.error:
        raise refused from None
    if most != 1 and not all(match[0] for match in matches):
        raise refused
    return matches[: most or None]


def _nth(text: str, pattern: str, start: int, occurrence: int, flags: str) -> tuple[int, int] | None:
    """Where the match, or with the flag e its first group, lies in the whole text."""
    start = max(start, 1)
    matches = _matches(text, pattern, start, flags, occurrence)[occurrence - 1 :]
    if not matches or start > len(text):
        return None
    first, last = matches[0].span(int("e" in flags and matches[0].re.groups > 0))
    if first < 0:
        raise UnsupportedSql("Taking a group that is not part of the match is not supported.")
    return first + start - 1, last + start - 1


@python("regexp_substr(text, text, int8?, int8?, text?) -> text")
def regexp_substr(
    text: str, pattern: str, start: int = 1, occurrence: int = 1, flags: str = ""
) -> str | None:
    if start > len(text):
        return ""
    if not 1 <= occurrence <= len(text):
        return None
    return text[slice(*_nth(text, pattern, start, occurrence, flags) or (0, 0))]


@python("regexp_instr(text, text, int8?, int8?, int8?, text?) -> int4")
def regexp_instr(
    text: str, pattern: str, start: int = 1, occurrence: int = 1, end: int = 0, flags: str = ""
) -> int:
    span = _nth(text, pattern, start, occurrence, flags) if occurrence > 0 else None
    return span[bool(end)] + 1 if span else 0


@python("regexp_count(text, text, int8?, text?) -> int4")
def regexp_count(text: str, pattern: str, start: int = 1, flags: str = "") -> int:
    return len(_matches(text, pattern, max(start, 1), flags))


@python("regexp_replace(text, text, text?, int8?, text?) -> text")
def regexp_replace(text: str, pattern: str, replacement: str = "", start: int = 1, flags: str = "") -> str:
    skipped = max(start, 1) - 1
    for match in reversed(_matches(text, pattern, skipped + 1, flags)):
        new = re.sub(r"[\\$](.?)", partial(_backreference, match), replacement)
        text = text[: skipped + match.start()] + new + text[skipped + match.end() :]
    return text


def _backreference(match: re.Match[str], escape: re.Match[str]) -> str:
    if not escape[1].isdigit() or not 0 < int(escape[1]) <= match.re.groups:
        raise UnsupportedSql(f"'{escape[0]}' in a replacement is not supported.")
    return match[int(escape[1])] or ""
