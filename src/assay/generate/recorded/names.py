"""What a recorded test is called, and what it says of itself."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence

from assay.generate.naming import simple_name

RECORDED = "The expected rows were recorded from the model. Read them, then delete this sentence."
LONGEST_NAME = 56  # dbt names a table after the test and its version, and Postgres allows 63 letters
_MOST_COLUMNS_NAMED = 4
_MOST_SITUATIONS = 10
_DATE = r"\d{4}_\d\d_\d\d"
_LOOSE_END = re.compile(r"(_(over|two|and|or|is|of|in|not|the|a|with|has|to|by|than|for|when|no|at|on))+$")


def names_for(
    words: Sequence[str], about: Sequence[str], run: str = "", gives: Sequence[str] = ()
) -> list[str]:
    """The best first; the others are for when it is taken. `run` tells renderings apart.

    `gives` has the values of the first column that it is about, which say more than one case of many does.
    """
    first, *others = words
    *most, last = dict.fromkeys(gives or [""])
    is_varied = bool(others and most) and all(re.fullmatch(r"[A-Za-z][A-Za-z _-]*", each) for each in gives)
    names = [f"{about[0]}_is_{'_'.join(most)}_or_{last}".lower()] if is_varied else []
    names += [f"{column}_when_{first}" for column in about[:1] if column.lower() not in first]
    names += [first, *(f"{first}_and_{other}" for other in others[:2])]
    names = [simple_name(f"{run}_{name}" if run else name, "test").lstrip("_") for name in names]
    return [name for name in names if len(name) <= LONGEST_NAME] or [shortened(min(names, key=len))]


def shortened(name: str, length: int = LONGEST_NAME) -> str:
    if len(name) <= length:
        return name
    return _LOOSE_END.sub("", name[: length + 1].rpartition("_")[0] or name[:length])


def description_for(
    words: Sequence[str], about: Sequence[str], columns: Sequence[str], run: str = "", *, has_rows: bool
) -> str:
    subject = "which rows the model gives" if has_rows else "that the model gives no rows"
    if has_rows and not words:
        subject = "what the model makes of a plain row"
    if about and has_rows:
        subject = _listed(about, _MOST_COLUMNS_NAMED, "more columns")
    cases = list(dict.fromkeys(_in_words(each, about, columns) for each in words))
    where = f" {'Cases' if cases[1:] else 'Case'}: {'; '.join(cases[:_MOST_SITUATIONS])}." * bool(cases)
    return f"Checks {subject}{f' {run}' if run else ''}.{where}"


def _in_words(case: str, about: Sequence[str], columns: Sequence[str]) -> str:
    """Columns keep their names, and dates their dashes. What holds for many columns is said once."""
    column, over, rows = case.partition("_over_")
    case = f"each{over}{rows}" if over and about[1:] and column in map(str.lower, about) else case
    names = sorted({re.escape(each.lower()) for each in columns}, key=lambda name: (-len(name), name))
    parts = re.findall(rf"(?:^|_)({'|'.join([*names, _DATE, '[^_]+'])})(?=_|$)", case)
    return " ".join(part.replace("_", "-") if re.fullmatch(_DATE, part) else part for part in parts)


def description_entry(description: str) -> str:
    """As YAML. dbt renders a description, so no pair in it may look like Jinja."""
    text = "".join(each if each.isprintable() else " " for each in description)
    text = re.sub(r"(?<={)(?=[{%#])", " ", text)
    lines = [*textwrap.wrap(text, 100, break_long_words=False, break_on_hyphens=False), RECORDED]
    return "description: >\n" + "".join(f"  {line.strip()}\n" for line in lines)


def _listed(names: Sequence[str], most: int, rest: str) -> str:
    shown = [*names[: most - 1], f"{len(names) - most + 1} {rest}"] if len(names) > most else names
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
