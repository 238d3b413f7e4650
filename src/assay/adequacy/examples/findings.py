"""What the search for a model's tests gives. It is plain data, apart from the `Subject`s."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from assay.adequacy.hopeless import Hopeless
from assay.adequacy.mutants import Mutant
from assay.adequacy.survey import Branch, Key
from assay.core.errors import AssayError
from assay.engine.base import ResultSet
from assay.project.model import Node

if TYPE_CHECKING:
    from assay.synthesis.space.example import Example
    from assay.synthesis.subject import Subject


@dataclass(frozen=True)
class Known:
    """What the model's tests do already, or what its users have accepted. It is not sought."""

    branches: frozenset[Key] = frozenset()
    mutants: frozenset[str] = frozenset()  # by name
    problem: AssayError | None = None  # a test that fails, so nothing may be recorded from the model


@dataclass(frozen=True)
class Found:
    """One test's worth of rows. `subject.scenario(example)` gives `result` under every doubt and clock."""

    subject: Subject
    example: Example
    result: ResultSet  # only the columns to expect, in the model's order. It may have no rows.
    words: Sequence[str]  # for the situations that its rows were built for, the most telling first
    about: Sequence[str]  # the output columns that it is about; none if it is about which rows there are
    branches: Sequence[Branch]  # those that it reaches, and no earlier one does
    mutants: Sequence[Mutant]  # those that it catches, likewise
    cases: Sequence[str] = ()  # the rows that it has for the branches which it is about, in words


@dataclass(frozen=True)
class Raised:
    """Possible rows on which the model fails."""

    subject: Subject
    example: Example
    error: AssayError


@dataclass(frozen=True)
class Findings:
    model: Node
    found: Sequence[Found] = ()
    raised: Sequence[Raised] = ()
    branches: int = 0  # how many the model has, with those that were known
    mutants: int = 0  # likewise, without those that cannot run
    unreached: Sequence[Branch] = ()
    missed: Sequence[Mutant] = ()
    hopeless: Mapping[str, Hopeless] = field(default_factory=dict)  # some of the missed, by name
    problem: AssayError | None = None  # why the model, or one rendering of it, cannot run
    is_cut_short: bool = False  # by the time limit, so another run may find more
    seconds_left: float = math.inf  # to write the tests
    seconds_a_test: float = 0  # of which each is likely to need at least so many
