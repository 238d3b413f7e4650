"""Finds tags, comments and a call's arguments in a template's text. Jinja's parser keeps no offsets."""

from __future__ import annotations

import re
from collections.abc import Iterator

_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_TAG = re.compile(
    rf"""{{#.*?#}}|{{%[-+]?\s*raw\s*-?%}}.*?endraw|(?P<code>{{[{{%](?:{_STRING}|{{[^{{}}'"]*}}|[^'"])*?[%}}]}})""",
    re.DOTALL,
)
_TOKEN = re.compile(rf"{_STRING}|[][(){{}},]", re.DOTALL)
_COMMENT = re.compile(r"{#.*?#}", re.DOTALL)


def jinja_tags(text: str) -> Iterator[re.Match[str]]:
    """Each {{ }} and {% %} outside comments and raw blocks."""
    return (tag for tag in _TAG.finditer(text) if tag["code"])


def without_comments(text: str) -> str:
    """Spaces take their place, so that offsets and lines stay."""
    return _COMMENT.sub(lambda comment: re.sub(".", " ", comment[0]), text)


def argument_spans(text: str, start: int, end: int) -> tuple[list[tuple[int, int]], int | None]:
    """From just inside an opening bracket: the arguments, and where the bracket closes, if it does."""
    spans, depth = [], 0
    for token in _TOKEN.finditer(text, start, end):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth < 0 or (depth == 0 and token[0] == ","):
            if written := text[start : token.start()].rstrip():
                spans.append((start, start + len(written)))
            start = token.end()
        if depth < 0:
            return spans, token.start()
    return spans, None
