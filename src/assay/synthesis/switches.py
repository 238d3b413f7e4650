"""The overrides that may lead a template down another arm of its `if`s."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from assay.render.interface import Overrides
from assay.templating.tokens import jinja_tags

_READ = re.compile(r"""\b(var|env_var)\s*\(\s*(['"])(\w+)\2\s*[,)]""")
_MOST_VALUES = 12


def vars_in(source: str) -> list[str]:
    return list(dict.fromkeys(read[3] for read in _READ.finditer(source) if read[1] == "var"))


def switched(source: str, overrides: Overrides) -> Iterator[Overrides]:
    """Each with one more variable set: to what the conditions compare with, or to true or false."""
    tags = list(jinja_tags(source))
    written: list[Any] = []
    for token in (token for tag in tags if tag.keyword in ("if", "elif") for token in tag.tokens):
        if token.kind in ("string", "integer", "float"):
            value = ast.literal_eval(token.text)
            written += [value] if isinstance(value, str) else [value, value + 1, value - 1]
    reads = dict.fromkeys(
        read.group(1, 3) for tag in tags if tag.kind == "block" for read in _READ.finditer(tag.text)
    )
    names = {name for _, name in reads}
    compared = [value for value in dict.fromkeys(written) if value not in names][:_MOST_VALUES]
    for function, name in reads:
        if function == "var" and name not in overrides.vars:
            for value in (*compared, True, False, 1, "other", "2024-01-10", [], ["other"], None):
                yield replace(overrides, vars={**overrides.vars, name: value})
        elif function == "env_var" and name not in overrides.env_vars:
            for value in (*compared, "true", "false", "other", ""):
                yield replace(overrides, env_vars={**overrides.env_vars, name: str(value)})
