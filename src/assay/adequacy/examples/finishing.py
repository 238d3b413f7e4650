"""Makes a draft plain to read, for as long as it still does its job."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce

from assay.adequacy.examples.drafts import Draft
from assay.synthesis.columns import inputs_of, is_possible
from assay.synthesis.space.believable import identifies
from assay.synthesis.space.example import Example
from assay.synthesis.stable import is_sure
from assay.synthesis.tidy import lacking_columns, renumbered, with_column, with_one_value
from assay.synthesis.trials import Trials

_MOST_TRIED = 4  # output columns, for one that shows a NULL


def finish(draft: Draft, trials: Trials, outputs: Sequence[str], meets: Callable[[Example], bool]) -> None:
    """`meets` says whether other rows would meet all the draft's targets, and be as sure."""
    space = trials.subject.space

    def take(other: Example, compared: Sequence[str]) -> bool:
        is_taken = (
            is_possible(space, other)
            and trials.bag(other, compared) == trials.bag(draft.example, compared)
            and (other == draft.example or meets(other))
        )
        draft.example = other if is_taken else draft.example
        return is_taken

    if any(target.kind in ("left", "right") for target in draft.targets):
        _show_a_null(draft, trials, outputs, take)
    any(
        take(each, [n for n in draft.shown if not identifies(n)]) for each in renumbered(space, draft.example)
    )
    lacking = list(lacking_columns(space, draft.example))
    if lacking and not take(reduce(partial(with_column, space), lacking, draft.example), draft.shown):
        for column in lacking:
            fuller = with_column(space, draft.example, column)
            if not take(fuller, draft.shown):  # its NULLs may have kept the rows in one group
                take(with_one_value(fuller, column), draft.shown)
    if lacking:  # a row that a new value points to may be missing
        take(space.repaired(draft.example), draft.shown)


def _show_a_null(
    draft: Draft, trials: Trials, outputs: Sequence[str], take: Callable[[Example, Sequence[str]], bool]
) -> None:
    """A test of a row with no match expects a column of the side that is missing."""
    subject = trials.subject

    def has_null(example: Example, name: str) -> bool:
        trial = trials.of(example)
        return trial is not None and any(
            row[at] is None
            for at, column in enumerate(trial.result.columns)
            if column.name.lower() == name
            for row in trial.result.rows
        )

    def cost(name: str) -> tuple[int, int]:
        inputs = inputs_of(subject, [name])
        return max((len(draft.example.rows(table)) for table, _ in inputs), default=99), len(inputs)

    if any(has_null(draft.example, name) for name in draft.shown):
        return
    for name in sorted((each for each in outputs if has_null(draft.example, each)), key=cost)[:_MOST_TRIED]:
        fuller = reduce(
            partial(with_column, subject.space), sorted(inputs_of(subject, [name])), draft.example
        )
        if (
            has_null(fuller, name)
            and is_sure(trials, fuller, [*draft.shown, name])
            and take(fuller, draft.shown)
        ):
            draft.shown = [*draft.shown, name]
            return
