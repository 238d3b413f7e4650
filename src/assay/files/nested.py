"""Looks through plain data, as YAML or JSON gives it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping


def strings_in(value: object) -> Iterator[str]:
    """At any depth, without the keys."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from strings_in(item)
