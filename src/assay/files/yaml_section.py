"""Reads a few of a YAML file's top keys, without the cost of parsing hundreds of models beside them."""

from __future__ import annotations

import re
from contextlib import suppress

from assay.core.errors import AssayError
from assay.files.yaml_tree import Item, parse_yaml

_LONG = 10_000  # characters, which take some milliseconds to parse
_RESOURCES = re.compile(r"^(?:models|seeds|snapshots|sources): *\n", re.MULTILINE)
_NEXT_KEY = re.compile(r"\n(?=[^\s#-]|---)")
ANCHOR = re.compile(r"&(?<![^\s\[{,]&)[\w-]")  # it may also be found in a text


def parse_past_resources(text: str, path: str) -> Item:
    """A long list of models, seeds, snapshots or sources may come back as null. All else keeps its place."""
    rest = text
    for key in _RESOURCES.finditer(text) if len(text) > _LONG else ():
        following = _NEXT_KEY.search(text, key.end() - 1)
        start, end = key.end(), following.end() if following else len(text)
        if end - start > _LONG and not ANCHOR.search(text, start, end):
            lines = text.count("\n", start, end)
            rest = rest[:start] + ("\n" * lines).rjust(end - start) + rest[end:]
    if rest is not text:
        with suppress(AssayError):
            return parse_yaml(rest, path)
    return parse_yaml(text, path)
