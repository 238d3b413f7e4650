"""Splits a file of macros or snapshots into its blocks."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import NamedTuple

from assay.reparse.store import NeedsDbt
from assay.templating.tokens import jinja_tags

_DEFINING = ("macro", "test", "data_test", "materialization", "snapshot", "docs")


class Block(NamedTuple):
    whole: str
    opening: str
    body: str


def blocks_of(text: str, keywords: Collection[str], path: str) -> dict[str, Block]:
    """By the name that dbt gives each. Only plain text and comments may stand between them."""
    blocks, opening, taken = {}, None, 0
    for tag in jinja_tags(text):
        if opening is None and tag.keyword in keywords and len(tag.tokens) > 1:
            opening = tag
        elif opening is None or tag.keyword in _DEFINING:
            raise NeedsDbt(f"{path} has {tag.text} where assay does not expect it")
        elif tag.keyword == f"end{opening.keyword}":
            _check_between(text[taken : opening.start], path)
            # A `-` takes the white space beside it into the block.
            start = (
                max(len(text[: opening.start].rstrip()), taken) if opening.text[2] == "-" else opening.start
            )
            taken = len(text) - len(text[tag.end :].lstrip()) if tag.text[-3] == "-" else tag.end
            name = ("test_" if opening.keyword.endswith("test") else "") + opening.tokens[1].text
            if name in blocks or "+" in (opening.text[2], tag.text[2]):
                raise NeedsDbt(f"{path} defines {name} in a way that dbt may refuse")
            blocks[name] = Block(text[start:taken], opening.text, text[opening.end : tag.start])
            opening = None
    _check_between(text[taken:], path)
    return blocks


def _check_between(text: str, path: str) -> None:
    if any(mark in re.sub(r"(?s)\{#.*?#\}", "", text) for mark in ("{%", "{{", "{#")):
        raise NeedsDbt(f"{path} has a tag or a block that is not closed")
