"""Turns what the search found into rows to show, and into a unit test."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace

from assay.core.english import listed
from assay.core.errors import AssayError, Position
from assay.diff.result import Breach, Example, Problem
from assay.diff.search import Found
from assay.diff.tests import ModelTests
from assay.diff.versions import Versions
from assay.engine.base import ResultSet
from assay.execution.given import Unmocked
from assay.generate.naming import simple_name
from assay.generate.recorded.entry import Recorded, case_of, record_test
from assay.generate.recorded.names import shortened
from assay.project.data_tests import data_test_of
from assay.sql.types import Column
from assay.synthesis.apart.pair import Pair
from assay.synthesis.probing import THIS
from assay.synthesis.results import names_of, only
from assay.synthesis.space import example as space
from assay.synthesis.space.values import fitted

_STAR = "dbt_utils.star"


def example_of(found: Found) -> Example:
    difference = found.comparison.difference
    assert difference is not None
    before, after = (
        each if isinstance(each, ResultSet) else each.message
        for each in (difference.before, difference.after)
    )
    given = _given(found.pair, difference.given)
    guessed = list(dict.fromkeys(column.lower() for _, column in difference.guessed))
    return Example(given, before, after, difference.rows, found.run.words, difference.now, guessed)


def breaches_of(found: Found) -> Iterator[Breach]:
    for each in found.comparison.broken:
        kind = data_test_of(each.test.entry).name
        test = f"{kind} on {', '.join(names_of(each.after))}" if kind else each.test.name
        yield Breach(test, _given(found.pair, each.given), each.after)


def _given(pair: Pair, example: space.Example) -> dict[str, ResultSet]:
    given = {}
    for name, node in {**pair.old.nodes, **pair.new.nodes}.items():
        rows = example.rows(name)
        fields = [each for each in pair.space.tables[name].fields if any(each.name in row for row in rows)]
        given[THIS if name == THIS else node.call] = ResultSet(
            tuple(Column(each.name, each.type) for each in fields),
            [tuple(fitted(row.get(each.name), each.type) for each in fields) for row in rows],
        )
    return given


def recorded_of(
    found: Found, chain: Collection[str], versions: Versions, tests: ModelTests
) -> Recorded | Problem:
    """A test that expects what the new SQL gives, and that the old SQL fails."""
    pair, difference = found.pair, found.comparison.difference
    assert difference is not None
    assert pair.new.model is not None
    place, after = Position(pair.new.model.path), difference.after
    if not isinstance(after, ResultSet):
        return Problem(
            place, "The new SQL fails on these rows. If it should, write a test with `expect: error`."
        )
    scenario = pair.new.scenario(difference.given, difference.now)
    # The old SQL must get its rows too, from the inputs that the new SQL no longer reads.
    dropped = [
        replace(mock, node=node)
        for name, mock in zip(pair.old.nodes, pair.old.scenario(difference.given).given, strict=True)
        if name not in pair.new.nodes and (node := versions.new(versions.key(mock.node.unique_id)))
        if difference.given.rows(name) or chain
    ]
    # A stated answer to `star` would give the old SQL the new columns.
    is_restated = pair.old.overrides != pair.new.overrides
    if chain or dropped or is_restated:
        macros = {name: value for name, value in scenario.overrides.macros.items() if name != _STAR}
        overrides = replace(scenario.overrides, macros=macros)
        scenario = replace(
            scenario, given=(*scenario.given, *dropped), overrides=overrides, unmocked=Unmocked.RUN
        )
    names = names_of(after)
    filled = [name for at, name in enumerate(names) if any(row[at] is not None for row in after.rows)]
    blind = {f.name.lower() for table in pair.space.tables.values() for f in table.fields if f.is_blind}
    failure = None
    for expected in ([*filled, *difference.columns] or names[:1], difference.columns or filled[:1]):
        try:
            test = record_test(scenario, only(after, expected), versions.new_context, blind=blind)
        except AssayError as error:
            failure = failure or error
            continue
        if not tests.verdict(case_of(test, versions.now)):
            return Problem(place, "This example would pass on the old SQL too. Write a test by hand.")
        if scenario.model.package != versions.now.name or scenario.model.resource_type != "model":
            test = replace(test, why_not_for_dbt="it does not test one of the project's own models")
        about = difference.columns[:3]
        name = simple_name(f"{scenario.model.name}_{'_'.join(about[:1]) or 'rows'}_as_intended", "test")
        other = f"other values of {listed(about)}" if about else "other rows"
        gave = f"gave {other}" if isinstance(difference.before, ResultSet) else "failed"
        description = f"Records an intended change. On these rows, the old SQL {gave}."
        return replace(test, names=[shortened(name)], description=description)
    assert failure is not None
    return Problem(place, failure.message)
