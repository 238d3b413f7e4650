"""What a recorded test is called, and what it says of itself."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence

from assay.adequacy.mutants import Mutant
from assay.adequacy.words import quoted
from assay.core.english import listed
from assay.generate.naming import simple_name

RECORDED = "The expected rows were recorded from the model. Read them, then delete this sentence."
LONGEST_NAME = 56  # dbt names a table after the test and its version, and Postgres allows 63 letters
_MOST_COLUMNS_NAMED = 4
_MOST_CASES, _MOST_LINES = 3, 2
_MOST_BEFORE = 64  # characters of a quote, before the part that matters
_AMONG_OTHERS = re.compile(
    r", (and no earlier `when` applies|among those that the conditions before it keep)$"
)
_NAMES_ROWS = re.compile(r"^(one|two|duplicate|tie|row|same_row)_|_(with|without|whose)_")
_LOOSE_END = re.compile(r"(_(over|two|and|or|is|of|in|not|the|a|with|has|to|by|than|for|when|no|at|on))+$")


def names_for(
    words: Sequence[str], about: Sequence[str], run: str = "", gives: Sequence[str] = ()
) -> list[str]:
    """The best first; the others are for when it is taken. `run` tells renderings apart.

    `gives` has the values of the first column that it is about, which say more than one case of many does.
    """
    first, *others = words
    if about and (over := re.search(r"_over_two_.*", first)):  # an aggregate's own column may be a CTE's
        first = about[0].lower() + over[0]
    if (given := first.removesuffix("_is_given")) != first and f"{given}_is_null" in others:
        first = f"{given}_is_null_or_not"
    *most, last = dict.fromkeys(gives or [""])
    is_varied = bool(others and most) and all(re.fullmatch(r"[A-Za-z][A-Za-z _-]*", each) for each in gives)
    names = [f"{about[0]}_is_{'_'.join(most)}_or_{last}".lower()] if is_varied else []
    link = "for" if _NAMES_ROWS.search(first) else "when"
    names += [f"{column}_{link}_{first}" for column in about[:1] if column.lower() not in first]
    names += [first, *(f"{first}_and_{other}" for other in others[:2])]
    names = [simple_name(f"{run}_{name}" if run else name, "test").lstrip("_") for name in names]
    return [name for name in names if len(name) <= LONGEST_NAME] or [shortened(min(names, key=len))]


def shortened(name: str, length: int = LONGEST_NAME) -> str:
    if len(name) <= length:
        return name
    return _LOOSE_END.sub("", name[: length + 1].rpartition("_")[0] or name[:length])


def description_for(
    about: Sequence[str], shown: Sequence[str], cases: Sequence[str], guarded: Sequence[Mutant], run: str = ""
) -> str:
    """`cases` are its rows for some branches, in words. With none, it quotes the SQL of `guarded`.

    `shown` has the columns of the expected rows, if there are any.
    """
    columns = _listed(about or shown or [""], _MOST_COLUMNS_NAMED, "more columns")
    subject = columns if about else f"which rows come out, and their {columns}"
    if not (about or cases or guarded):
        subject = f"{columns} on a typical row"
    subject = subject if shown else "that no row comes out"
    text = f"{run[:1].upper()}{run[1:]}, checks {subject}." if run else f"Checks {subject}."
    if cases:
        told = _paired([_AMONG_OTHERS.sub("", case) for case in cases])
        lead = "The cases include" if told[_MOST_CASES:] else "The cases are" if cases[1:] else "The case is"
        return f"{text} {lead} {_in_series(told[:_MOST_CASES])}."
    quotes = list(dict.fromkeys(quoted(_bare(_changed_part(each))) for each in guarded))[:_MOST_LINES]
    return f"{text} It guards {' and '.join(quotes)}." if quotes else text


def _changed_part(mutant: Mutant) -> str:
    """Of a line with several columns, only the one that the mutant changes. A long one loses its start."""
    line, start, end, depth = mutant.before, 0, len(mutant.before), 0
    changed = next((at for at, each in enumerate(line) if each != mutant.after[at : at + 1]), end)
    for mark in re.finditer(r"'[^']*'|[][(){},]", line):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if mark[0] == "," and depth <= 0:
            if mark.start() >= changed:
                end = mark.start()
                break
            start = mark.end()
    if changed - start > _MOST_BEFORE and (space := line.find(" ", changed - _MOST_BEFORE // 2, changed)) > 0:
        return f"…{line[space:end]}"
    return line[start:end]


def _bare(line: str) -> str:
    """Without what ties it to the lines around it, and with an input's name for its `ref` or `source`."""
    line = re.sub(r"""{{\s*(?:ref|source)\([^}]*?(\w+)['"]\s*\)\s*}}""", r"\1", line.strip(" \t\r,"))
    return re.sub(r"(?i)^(and|or)\s+", "", re.sub(r"{{-?\s*(.*?)\s*-?}}", r"\1", line))


def _paired(cases: Sequence[str]) -> list[str]:
    """Two sides of one condition quote it once: a row that `x > 1` keeps and one that it rejects."""
    told: dict[str, str] = {}
    for case in cases:
        found = re.fullmatch(r"a (?:row|group) (that|where) (`[^`]*`)([^`]*)", case)
        if found and found[2] in told:
            told[found[2]] += f" and one {found[1]} it{found[3] or ' is true'}"
        else:
            told[found[2] if found else case] = case
    return list(told.values())


def _in_series(cases: Sequence[str]) -> str:
    return ", and ".join(filter(None, [", ".join(cases[:-1]), cases[-1]]))


def description_entry(description: str) -> str:
    """As YAML. dbt renders a description, so no pair in it may look like Jinja."""
    text = "".join(each if each.isprintable() else " " for each in description)
    text = re.sub(r"(?<={)(?=[{%#])", " ", text)
    lines = [*textwrap.wrap(text, 100, break_long_words=False, break_on_hyphens=False), RECORDED]
    return "description: >\n" + "".join(f"  {line.strip()}\n" for line in lines)


def _listed(names: Sequence[str], most: int, rest: str) -> str:
    shown = [*names[: most - 1], f"{len(names) - most + 1} {rest}"] if len(names) > most else names
    return listed(shown)
