"""A query can give a row in many ways: by any arm of a union, with or without a match, from a group of any
size. Each is a `Choice`, taken the simplest way at first. A demand that cannot be met names those to revise.
"""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple, TypeAlias


class About(IntEnum):
    """In the order in which they are worth revising."""

    SIZE = 0  # of a group or a partition
    SHARING = 1  # whether two readers of a table read the same row
    MATCH = 2
    TWIN = 3  # which input rows differ between two rows of a select
    ARM = 4
    ELEMENT = 5


class Choice(NamedTuple):
    about: About
    node: int
    lane: tuple[int, ...]
    options: int


Choices: TypeAlias = dict[Choice, int]
