"""Finds where a query reads the clock."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

from assay.sql.problems import UnsupportedSql
from assay.sql.rewrites.edits import Edit
from assay.sql.syntax.parsing import Parsed
from assay.sql.types import Kind

_WORDS = {
    "current_date": Kind.DATE,
    "current_timestamp": Kind.TIMESTAMPTZ,
    "current_datetime": Kind.TIMESTAMP,
    "localtimestamp": Kind.TIMESTAMP,
    "localtime": Kind.TIME,
}
_CALLS = {
    **_WORDS,
    **dict.fromkeys(("today", "curdate"), Kind.DATE),
    **dict.fromkeys(("sysdate", "current_localtimestamp"), Kind.TIMESTAMP),
    **dict.fromkeys(("now", "getdate", "systimestamp", "get_current_timestamp"), Kind.TIMESTAMPTZ),
    **dict.fromkeys(("transaction_timestamp", "statement_timestamp", "clock_timestamp"), Kind.TIMESTAMPTZ),
}
# Other readings of the clock, which would go on running.
_NOT_STOPPED = re.compile(
    r"current_time\b|(timeofday|get_current_time|current_localtime|ago) \(|unix_timestamp \( \)"
    r"|'(now|today|tomorrow|yesterday)' (::|as) (date|time)"
)


def clock_edits(parsed: Parsed, fixed: Callable[[str, Kind], str]) -> Iterator[Edit]:
    """`fixed` gives the SQL to put in place of a function, from its name and the usual kind of its value."""
    tokens = parsed.tokens
    words = [parsed.sql[token.start : token.end + 1].lower() for token in tokens]
    for index, (token, word) in enumerate(zip(tokens, words, strict=True)):
        if index and (words[index - 1] in (".", "as")):
            continue
        is_call = words[index + 1 : index + 2] == ["("]
        kind = (_CALLS if is_call else _WORDS).get(word)
        has_arguments = is_call and words[index + 2 : index + 3] != [")"]
        if (kind and has_arguments) or _NOT_STOPPED.match(" ".join(words[index : index + 40])):
            message = f"'now' cannot stop the clock that {token.text} reads here. Use current_timestamp."
            raise UnsupportedSql(message, token.start)
        if kind:
            yield token.start, (tokens[index + 2] if is_call else token).end + 1, fixed(word, kind)
        elif word == "age" and is_call and _is_one_argument(words[index + 2 :]):  # it counts from midnight
            bracket = tokens[index + 1]
            yield bracket.start, bracket.end + 1, f"({fixed('current_date', Kind.DATE)}, "


def _is_one_argument(words: Sequence[str]) -> bool:
    depth = 0
    for word in words:
        if depth == 0 and word in (",", ")"):
            return word == ")"
        depth += (word in ("(", "[")) - (word in (")", "]"))
    return False
