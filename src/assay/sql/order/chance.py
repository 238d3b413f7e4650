"""What is left to chance although no rows tie: random numbers, samples, and the order of distinct values."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from assay.sql.order.sites import COLLECTING, RANDOM, Call, calls_of
from assay.sql.outline.clauses import Query
from assay.sql.outline.elements import Phrase, flattened, words_of
from assay.sql.rewrites.edits import Edit

BACKWARDS = "assay_backwards"  # as an aggregate's last argument, asks its translation for a descending order
_DRAWS = (0, 0.999999, 0.5, 0.25, 0.75, 0.1, 0.9)
_SEEDS = 64


@dataclass(frozen=True)
class Chance:
    about: str
    remedy: str
    offset: int
    answers: Sequence[tuple[str, Edit]]  # a label, and the edit that brings it about


@lru_cache(maxsize=256)
def chances_in(whole: Query) -> list[Chance]:
    found: list[Chance] = []
    for query in whole.queries():
        for arm in query.arms:
            found += _samples(arm, query)
            for call in calls_of(arm):
                if call.name in RANDOM and not call.arguments and query.syntax.random_is_fraction:
                    found.append(_random(call))
                elif call.name in COLLECTING and call.is_distinct and not (call.order or call.within):
                    found += _distinct(call, query)
    return list({chance.offset: chance for chance in found}.values())


def _random(call: Call) -> Chance:
    """The draws still differ from each other, as real ones do."""
    place = call.start, call.bracket.end
    return Chance(
        f"The result depends on what `{call.name}()` gives.",
        "Leave the column out of the test, or work the value out from the row, as a hash of its key does.",
        call.start,
        [(f"it is near {draw:.2g}", (*place, f"({call.name}() * 1e-6 + {draw})")) for draw in _DRAWS],
    )


def _distinct(call: Call, query: Query) -> Iterator[Chance]:
    if query.syntax.planning.sorts_for_distinct or not call.arguments:
        return
    end, value = call.listed[-1].end, query.text(call.arguments[0])
    texts = {"descend": f", {BACKWARDS}()"}
    if not query.syntax.is_checked:
        texts = {"ascend": f" order by {value}", "descend": f" order by {value} desc"}
    yield Chance(
        f"`{call.name}` has no `order by`, and the result depends on the order of its distinct values.",
        f"Give `{call.name}` an `order by` of its own, on `{' '.join(value.split())}`.",
        call.start,
        [(f"the values {way}", (end, end, text)) for way, text in texts.items()],
    )


def _samples(arm: Phrase, query: Query) -> Iterator[Chance]:
    """Only DuckDB's own run offline. A seed of the user's settles nothing, since the rows have no order."""
    for phrase in () if query.syntax.is_checked else (arm, *(each.inner for each in flattened(arm))):
        for at, word in enumerate(words := words_of(phrase)):
            if word == "TABLESAMPLE" or (word == "SAMPLE" and words[at - 1] == "USING"):
                end = at + 1
                while end < len(phrase) and (phrase[end].literal or words[end] in _OF_A_SAMPLE):
                    end += 1
                if size := _SIZE.search(query.text(phrase[at + 1 : end])):
                    yield _sample(phrase[at + 1].start, phrase[end - 1].end, size)


_OF_A_SAMPLE = ("(", "%", "PERCENT", "ROWS", "RESERVOIR", "BERNOULLI", "SYSTEM", "REPEATABLE")
_SIZE = re.compile(r"([\d.]+)\s*(%|percent)?", re.IGNORECASE)


def _sample(start: int, end: int, size: re.Match[str]) -> Chance:
    ways = {f"its seed is {seed}": f"reservoir({size[0]}) repeatable ({seed})" for seed in range(_SEEDS)}
    if size[2] and 0 < float(size[1]) < 100:
        ways = {"it takes no row": "reservoir(0 rows)", "it takes every row": "bernoulli(100%)", **ways}
    return Chance(
        "The result depends on which rows the sample takes.",
        "Choose the rows by a hash of their key, or leave the sample out in tests.",
        start,
        [(label, (start, end, text)) for label, text in ways.items()],
    )
