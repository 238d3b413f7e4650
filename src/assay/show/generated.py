"""Makes up a few input rows that reach a model's output."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice

from assay.core.errors import AssayError, Position
from assay.engine.base import ResultSet, RowsTable
from assay.engine.values import show
from assay.execution.clauses import up_to_cte
from assay.execution.context import RunContext
from assay.execution.given import Setting
from assay.project.model import Node
from assay.show.sample import Sample
from assay.synthesis.columns import together
from assay.synthesis.limit import TimeLimit
from assay.synthesis.probing import THIS
from assay.synthesis.renderings import subjects_of
from assay.synthesis.search import Candidate, Effort, Search
from assay.synthesis.space.example import Example
from assay.synthesis.spines import with_short_spines
from assay.synthesis.subject import Subject

_SECONDS = 20
_TRIES_FOR_MORE = 6
_ENOUGH_ROWS = 3
_IDS_APART = 10


def generated_sample(model: Node, cte: str | None, context: RunContext) -> Sample:
    """Every CTE is shown on the same rows, unless those leave it empty."""
    subject = with_short_spines(subjects_of(model, context)[:1], context)[0]
    search, limit = Search(subject), TimeLimit(_SECONDS)

    def in_output(example: Example) -> int:
        trial = search.trials.of(example)
        return len(trial.result.rows) if trial else 0

    def in_cte(example: Example) -> int:
        job = subject.job(example, search.trials.now)
        part = up_to_cte(job.rendered, Setting(cte or "", Position(model.path)), subject.dialect)
        try:
            return len(search.trials.run(replace(job, rendered=part)).rows)
        except AssayError:
            return 0

    found = _reaching(search, in_output, limit)
    if cte and not (found and in_cte(found)):
        found = _reaching(search, in_cte, limit) or found
    example = found or subject.space.plain_example()
    job = subject.job(example, search.trials.now)
    names = {THIS if name == THIS else node.call: subject.names[name] for name, node in subject.nodes.items()}
    tables = {table.name: _filled(table) for table in job.tables if isinstance(table, RowsTable)}
    notes = [f"On generated rows{_settings(subject, search)}." if names else "The model reads no table."]
    if names and found is None:
        notes.append("assay found no input rows that reach the output.")
    return Sample(
        model,
        job.rendered,
        subject.engine,
        lambda rendered: replace(job, rendered=rendered),
        names,
        notes,
        generated={call: tables[name] for call, name in names.items()},
    )


def _reaching(search: Search, count: Callable[[Example], int], limit: TimeLimit) -> Example | None:
    """The first that gives rows, joined by a few others that each add some."""

    def candidates() -> Iterator[Candidate]:
        for each in chain(search.plain(), (each for each, _ in search.candidates(None, Effort()))):
            if limit.is_over():
                return
            if (example := search.made(each)) and example not in seen and count(example):
                seen.add(example)
                yield each

    seen: set[Example] = set()
    space, reaching = search.subject.space, candidates()
    first = next(reaching, None)
    if first is None or (found := search.made(first)) is None:
        return None
    for nth, candidate in enumerate(islice(reaching, _TRIES_FOR_MORE), 1):
        if count(found) >= _ENOUGH_ROWS:
            break
        if other := search.made(candidate, nth * _IDS_APART + 1):
            both = together(space, found, other)
            found = both if space.allows(both) and count(both) > count(found) else found
    return found


def _filled(table: RowsTable) -> ResultSet:
    """As in a fixture, a column that is left out is NULL."""
    places = [at for at in range(len(table.columns)) if any(row[at] is not None for row in table.rows)]
    rows = [tuple(row[at] for at in places) for row in table.rows]
    return ResultSet(tuple(table.columns[at] for at in places), rows)


def _settings(subject: Subject, search: Search) -> str:
    said = [f"the var {name} as {show(value)}" for name, value in subject.overrides.vars.items()]
    said += [f"the clock at {search.trials.now}"] * bool(search.trials.now)
    is_first = subject.overrides.macros.get("is_incremental") is False
    return ", in a first run" * is_first + f", with {' and '.join(said)}" * bool(said)
