"""Rows with stray spaces or other letter case, for a change that starts or stops tidying text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

from assay.synthesis.space.example import Example
from assay.synthesis.space.space import Space

_SPOILERS: dict[str, Callable[[str], str]] = {
    r"\b[lrb]?trim\b": lambda text: f" {text} ",
    r"\b(?:lower|upper|lcase|ucase|initcap|ilike|collate)\b": str.swapcase,
}


def untidy(examples: Sequence[Example], space: Space, changed: str, around: str) -> Iterator[Example]:
    """Each spoils one column. Those that the SQL `around` the change names come first."""
    spoilers = [spoil for pattern, spoil in _SPOILERS.items() if re.search(pattern, changed, re.I)]
    near = set(re.findall(r"\w+", around.lower()))
    places = dict.fromkeys(
        (example, table, column)
        for example in (examples if spoilers else ())
        for table, _, column, value in example.cells()
        if isinstance(value, str) and space.tables[table].fixed is None
    )
    for example, table, column in sorted(places, key=lambda each: each[2].lower() not in near):
        for spoil in spoilers:
            rows = [
                {**row, column: spoil(value)} if isinstance(value := row.get(column), str) else row
                for row in example.rows(table)
            ]
            yield example.with_rows(table, rows)
