"""A situation in a query that some input rows could bring about."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

from sqlglot import exp

from assay.synthesis.build.layout import Layout


class AimKind(Enum):
    PLAIN = "plain"  # a row whose outputs all have values
    TRUE = "true"  # of one simple condition, with those around it set so that it decides
    FALSE = "false"
    NULL = "null"
    BOUNDARY = "boundary"
    ARM = "arm"  # of a `case`, an `if` or a `coalesce`
    VALUE = "value"  # the operands of a calculation have values that tell it from others
    MATCHED = "matched"
    UNMATCHED = "unmatched"
    NEAR_MISS = "near_miss"  # two rows that fail one condition of their join
    FAN_OUT = "fan_out"
    TOGETHER = "together"  # two rows in one group or partition
    APART = "apart"  # two rows that differ in one key only
    DUPLICATE = "duplicate"
    ORDER = "order"  # two rows that one key puts in order
    TIE = "tie"
    UNION_ARM = "union_arm"
    BESIDE = "beside"  # a row that a filter keeps, and a like one that it rejects


class Situation(NamedTuple):
    """What one select or union is to do."""

    kind: AimKind
    at: exp.Expr
    words: str
    arrange: Callable[[Any], object]  # it is given the row, before the row's own demands are made
    shown: exp.Expr | int | None = None  # an expression or a column that should reach the model's output


@dataclass(frozen=True, eq=False, slots=True)
class Aim:
    kind: AimKind
    start: int  # offsets in the rendered SQL, from its first name or literal to its last
    end: int
    words: str  # in snake case, such as `status_is_paid`
    layout: Layout = field(repr=False)
    query: exp.Expr = field(repr=False)
    situation: Situation = field(repr=False)
