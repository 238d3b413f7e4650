"""The incremental strategies of dbt-trino."""

from __future__ import annotations

from dataclasses import replace

from assay.warehouses.strategies import Strategies
from assay.warehouses.writes import Load, Merge, Replace, all_of


class TrinoStrategies(Strategies):
    names = (*Strategies.names, "microbatch")
    instant = "timestamp '{}'"

    def delete_insert(self, load: Load) -> Merge | Replace:
        statement = super().delete_insert(load)
        return replace(statement, alias="") if isinstance(statement, Replace) else statement

    def microbatch(self, load: Load) -> Merge | Replace:
        return Replace(all_of([*self.predicates(load), self.in_batch(load)]))


STRATEGIES = TrinoStrategies()
