"""The sentences of a diff, which every format shares."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from assay.changes.base import Base
from assay.cli.output.difference import cut
from assay.core.english import count_of, listed
from assay.diff.result import Example, ModelDiff, Status
from assay.diff.seeds import SeedDiff
from assay.lineage.changes import Change, ColumnChange
from assay.lineage.reach import Reach

_MOST_NAMES, _MOST_TESTS = 4, 3
_VERBS = {Change.ADDED: "Added", Change.REMOVED: "Removed", Change.RETYPED: "Retyped"}


@dataclass(frozen=True)
class Report:
    diffs: Sequence[ModelDiff]
    base: Base
    seeds: Sequence[SeedDiff]
    seconds: float
    is_verbose: bool = False

    @property
    def against(self) -> str:
        commit = self.base.commit[:7]
        return commit if self.base.name.startswith(commit) else f"{self.base.name} ({commit})"

    @property
    def counts(self) -> str:
        counts = Counter(each.status for each in self.diffs)
        parts = [f"{counts[status]:,} {label(status)}" for status in Status if counts[status]]
        return f"{', '.join(parts) or 'No model has changed'} since {self.against}"

    def advice(self) -> Iterator[str]:
        for each in self.seeds:
            for verb, lines in (("loses", each.removed), ("gains", each.added)):
                if lines:
                    shown = self.names(repr(cut(line)) for line in lines)
                    yield f"The seed {each.seed} {verb} {count_of(len(lines), 'line')}: {shown}."
        if self.seeds:
            yield "assay does not compare what a seed's new rows do to the models that read it."
        if any(each.covered and each.status is not Status.UNSUPPORTED for each in self.diffs):
            yield "Finding no difference is not a proof that there is none."
        if any(each.failing for each in self.diffs):
            yield "Some unit tests now fail. `assay test` shows them."
        if any(each.is_untested for each in self.diffs):
            yield "If a change is intended, `assay diff --save` writes its example as a unit test."
        if any(each.fails and each.status is Status.UNSUPPORTED for each in self.diffs):
            yield "Check an unsupported model by hand. `assay diff --write-baseline` then accepts it."

    def names(self, names: Iterable[str]) -> str:
        return listed(list(dict.fromkeys(names)), None if self.is_verbose else _MOST_NAMES)

    def findings(self, diff: ModelDiff) -> Iterator[str]:
        """All but its problems and its rows."""
        yield from diff.notes
        if diff.through and (diff.example or diff.covered):
            yield f"To compare this model, assay first ran {self.names(diff.through.values())}."
        if diff.example and diff.example.guessed:
            yield (
                "These columns have no data_type, so assay guessed their types: "
                f"{self.names(diff.example.guessed)}."
            )
        yield from self._columns(diff)
        if diff.covered and not diff.problems:
            yield from self._covered(diff)
        if diff.failing:
            yield f"Unit tests that passed before and now fail: {self.names(diff.failing)}."
        elif diff.tested_by:
            yield f"Tested by {self.names(diff.tested_by)}."
        elif diff.example:
            yield "No unit test covers this change."
        if diff.in_baseline:
            yield "The baseline accepts that this model cannot be compared."

    def _columns(self, diff: ModelDiff) -> Iterator[str]:
        columns, rows = diff.changes.columns, diff.changes.rows
        for change, verb in _VERBS.items():
            if found := [each for each in columns if each.change is change]:
                yield f"{verb}: {self.names(map(_named, found))}."
        computed = [each for each in columns if each.change is Change.COMPUTED]
        if computed and not diff.through:
            names = sorted(map(_named, computed), key=lambda name: name not in diff.differing)
            yield f"Computed differently: {self.names(names)}."
        if diff.status is Status.CHANGED:
            felt = [each for each in columns if each.change in (Change.REMOVED, Change.RETYPED)]
            reaches = [each.reach for each in (*felt, *(computed if diff.example else ()))]
            yield from self._reaches([*reaches, *([rows.reach] if rows and diff.example else [])])

    def _reaches(self, reaches: Sequence[Reach]) -> Iterator[str]:
        columns = [name for each in reaches for name in each.columns]
        rows = [name for each in reaches for name in each.rows]
        exposures = [name for each in reaches for name in each.exposures]
        tests = sorted({name for each in reaches for name in (*each.data_tests, *each.unit_tests)})
        for kind, names in (("columns:", columns), ("the rows of", rows), ("exposures:", exposures)):
            if names:
                yield f"Reaches {kind} {self.names(names)}."
        if len(tests) > _MOST_TESTS and not self.is_verbose:  # their names are long
            yield f"Reaches {len(tests):,} tests. --verbose lists them."
        elif tests:
            yield f"Reaches tests: {self.names(tests)}."
        if gaps := [gap.partition(":")[0] for each in reaches for gap in each.unfollowed]:
            yield (
                f"The change may reach further, because assay could not follow it through {self.names(gaps)}."
            )

    def _covered(self, diff: ModelDiff) -> Iterator[str]:
        def total(name: str) -> int:
            return sum(getattr(each, name) for each in diff.covered)

        subject = "The other columns were" if diff.status is Status.EXTENDED else "The results were"
        text = f"{subject} the same on {count_of(total('inputs'), 'input')}"
        if total("situations"):
            text += f", which try {total('situations_tried'):,} of {count_of(total('situations'), 'case')}"
            text += " in the changed SQL"
        yield f"{text}."
        if missed := total("places") - total("places_reached"):
            yield f"assay found no input that reaches {missed:,} of the {total('places'):,} changed parts."
        if rows := list(dict.fromkeys(row for each in diff.covered for row in each.unreached)):
            yield f"Check this change by hand, since no input had {self.names(rows)}."
        if uncompared := [name for each in diff.covered for name in each.uncompared]:
            yield f"Not compared, as their values cannot be known offline: {self.names(uncompared)}."
        if doubted := total("doubted"):
            yield (
                f"On {count_of(doubted, 'input')} they differed only because of tied rows, "
                "or something else that cannot be known offline."
            )
        if total("hit_limit"):
            yield "The search ran out of time. Raise --time-limit to search for longer."


def label(status: Status) -> str:
    return status.value.replace("_", " ")


def title(diff: ModelDiff) -> str:
    return f"{diff.model} (was {diff.renamed_from})" if diff.renamed_from else diff.model


def lead(example: Example) -> str:
    """It introduces the given rows."""
    when = [example.run, f"at {example.now:%Y-%m-%d %H:%M:%S} UTC" if example.now else ""]
    rows = "these rows" if any(each.rows for each in example.given.values()) else "no rows"
    return " ".join(filter(None, [f"Given {rows}", *when]))


def gist(diff: ModelDiff) -> str:
    """A few words for what happened to it."""
    if diff.problems:
        return diff.problems[0].message.partition("\n")[0]
    if example := diff.example:
        if isinstance(example.after, str) or isinstance(example.before, str):
            return "It now fails on some rows." if isinstance(example.after, str) else "It no longer fails."
        before, after = len(example.before.rows), len(example.after.rows)
        if before != after:
            return f"It gives {count_of(after, 'row')} where it gave {before:,}."
        return (
            f"Different values in {listed(diff.differing, _MOST_NAMES)}."
            if diff.differing
            else "Different rows."
        )
    verbs = ((verb, [c.name for c in diff.changes.columns if c.change is k]) for k, verb in _VERBS.items())
    return " ".join(f"{verb} {listed(names, _MOST_NAMES)}." for verb, names in verbs if names)


def _named(column: ColumnChange) -> str:
    if column.change is Change.RETYPED:
        return f"{column.name} (from {column.old_type} to {column.new_type})"
    return "the undeclared columns" if column.name == "*" else column.name
