"""Rows that would catch a mutant which the tests miss."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from assay.adequacy.examples.rendering import RenderingSearch
from assay.adequacy.mutants import Mutant
from assay.adequacy.survey import Progress
from assay.core.errors import AssayError
from assay.engine.base import ResultSet
from assay.execution.context import RunContext
from assay.project.model import Project
from assay.render.interface import Overrides
from assay.synthesis.limit import TimeLimit, search_context
from assay.synthesis.renderings import subjects_of
from assay.synthesis.spines import with_short_spines

MOST_MUTANTS = 30
_SECONDS = 10  # for one model


@dataclass(frozen=True)
class Catch:
    given: Mapping[str, Sequence[Mapping[str, Any]]]  # by input, as a test names it
    overrides: Overrides
    expected: ResultSet


def catches_for(project: Project, missed: Sequence[Mutant], progress: Progress) -> dict[str, Catch | None]:
    """By name, for those that were searched for. None says that no rows were found."""
    context = search_context(project)
    tasks = [list(group) for _, group in groupby(missed[:MOST_MUTANTS], key=lambda mutant: mutant.model)]
    found = context.spread(lambda task: [_of_model(context, task)], tasks, in_workers=True)
    return {
        name: catch for each in progress(found, len(tasks), "Finding rows") for name, catch in each.items()
    }


def _of_model(context: RunContext, mutants: Sequence[Mutant]) -> dict[str, Catch | None]:
    catches: dict[str, Catch | None] = {}
    with suppress(AssayError):  # `assay generate test` reports what stops the search
        subjects = with_short_spines(subjects_of(context.project.nodes[mutants[0].model], context), context)
        limit = TimeLimit(_SECONDS)
        for subject in subjects:
            search = RenderingSearch(subject, context, mutants, limit)
            for mutant in (each for each in mutants if not catches.get(each.name)):
                if test := search.catching(mutant):
                    catches[mutant.name] = Catch(test.example.tables, subject.overrides, test.expected)
                elif limit.was_hit:
                    catches.pop(mutant.name, None)
                else:
                    catches[mutant.name] = None
    return catches
