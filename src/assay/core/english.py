"""What assay knows of English, for names and messages."""

from __future__ import annotations

import re
from collections.abc import Sequence

_PLURALS_AND_MASS_NOUNS = frozenset(
    """
    people children men women feet teeth mice geese alumni criteria phenomena data metadata media strata
    curricula corpora schemata stimuli foci radii staff personnel cattle livestock sheep fish aircraft police
    youth equipment information info inventory stock feedback history activity revenue spend traffic usage
    weather software hardware content research evidence progress attendance funding billing pricing payroll
    ridership mail cash money income knowledge training health care consent churn retention engagement
    attribution performance coverage quality availability telemetry energy fuel
    """.split()  # noqa: SIM905
)
_PLURAL_LAST_PARTS = ("people", "data", "info")
_SINGULARS_IN_S = frozenset(
    "alias atlas bias canvas gas lens as is has was its this plus vs https sms gps pos ios aws dns".split()  # noqa: SIM905
)
_PLURALS_IN_US_OR_IS = frozenset({"skus", "menus", "cpus", "gpus", "kpis", "apis", "taxis", "uris", "pois"})
_IRREGULAR_PARTICIPLES = frozenset(
    """
    split built rebuilt cast recast set reset cut put read spread made kept held sent spent sold bought
    brought caught found bound unbound lost won paid laid left met fed led drawn grown known shown thrown
    chosen frozen broken taken given hidden written rewritten overridden driven woven seen done run shrunk
    """.split()  # noqa: SIM905
)
_PLURAL_ENDING = re.compile(r"(?:(?<=ss|ch|sh)|(?<=x)|(?<=[^aeo]us))es$|(?<=.[^s])(?<![^aeok]u)s$")
_NOT_PARTICIPLES = frozenset({"bed", "red", "shed", "hundred", "embed", "med"})
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])")


def snake_case(name: str) -> str:
    """Also makes any name from a warehouse safe as one part of a path."""
    return re.sub(r"\W+", "_", _WORD_START.sub("_", name)).lower() or "_"


def words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", snake_case(name))


def is_plural(word: str) -> bool:
    """Mass nouns count, as they have no plural to ask for."""
    if word in _PLURALS_AND_MASS_NOUNS or word in _PLURALS_IN_US_OR_IS or word.endswith(_PLURAL_LAST_PARTS):
        return True
    looks_singular = word.endswith(("ss", "us", "is")) or word in _SINGULARS_IN_S
    return len(word) > 2 and word.endswith("s") and not looks_singular


def is_participle(word: str) -> bool:
    is_regular = word.endswith("ed") and not word.endswith("eed") and word not in _NOT_PARTICIPLES
    return is_regular or word in _IRREGULAR_PARTICIPLES or word in ("agreed", "freed", "guaranteed")


def count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(names: Sequence[str], most: int | None = None) -> str:
    """As in "a, b and c". Past `most`, the rest are counted."""
    if most and len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def singular(word: str) -> str:
    return _PLURAL_ENDING.sub("", re.sub(r"ies$", "y", word))


def stem(name: str) -> str:
    """The same for names that differ only in case, separators and plural endings."""
    joined = re.sub(r"ies(?=_|$)", "y", snake_case(name))
    return "".join(_PLURAL_ENDING.sub("", part) for part in joined.split("_"))
