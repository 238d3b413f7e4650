"""Runs a query of which some columns cannot be computed. DuckDB skips those that nothing selects."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence

from assay.engine.translate.query.queries import Translation
from assay.engine.translate.rows import fetchable
from assay.engine.translate.runtime import without_failures
from assay.engine.translate.stand_ins import is_stand_in, real_type
from assay.engine.translate.typed import column_names, select_list
from assay.engine.translate.wire import constant
from assay.engine.values import Row
from assay.sql.problems import Code, QueryProblem, SqlError, UnsupportedSql
from assay.sql.types import Column


def fetch_needed(
    query: Translation,
    names: Collection[str] | None,
    statement: Callable[[str], str],
    fetch: Callable[[str], list[Row]],
) -> tuple[list[Row], set[int]]:
    """The rows, and the places of the columns in which NULL stands for a value that is not known."""
    columns = [Column(column.name, real_type(column.type)) for column in query.columns]
    source = f"FROM (\n{query.sql}\n) AS q({column_names(len(columns))})"
    spare = [
        at for at, column in enumerate(columns) if names is not None and column.name.lower() not in names
    ]

    def without(places: Collection[int]) -> list[Row]:
        cells = [constant(None, c.type) if at in places else query.shown[at] for at, c in enumerate(columns)]
        return fetch(statement(fetchable(f"SELECT {select_list(cells)} {source}", columns)))

    def unknown_among(places: Sequence[int]) -> set[int]:
        try:
            without(set(spare) - set(places))
        except QueryProblem as problem:
            if problem.code is not Code.UNKNOWN_VALUE:
                raise
            if half := len(places) // 2:
                return unknown_among(places[:half]) | unknown_among(places[half:])
            return set(places)
        return set()

    if len(spare) == len(columns):  # of a union, DuckDB would still work out a column of its own choice
        known = (at for at in spare if not is_stand_in(query.columns[at].type) and not unknown_among([at]))
        kept = next(known, None)
        spare = [at for at in spare if at != kept]
    without(spare)  # if this stops, the rows or a needed column rest on such a value
    left_out = {at for at in spare if is_stand_in(query.columns[at].type)}
    left_out |= unknown_among([at for at in spare if at not in left_out])
    try:
        fetch(without_failures(statement(f"SELECT * {source}"), Code.UNKNOWN_VALUE))
    except SqlError as error:  # the NULLs that stood for the values may have caused it
        raise UnsupportedSql(
            f"A column that cannot be computed offline may fail: {error.message}", error.offset
        ) from None
    except UnsupportedSql as problem:
        if problem.code is not Code.UNKNOWN_VALUE:  # one in a window's keys is still raised
            raise
    return without(left_out), left_out
