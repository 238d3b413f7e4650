"""The incremental strategies of dbt-postgres."""

from __future__ import annotations

from assay.warehouses.strategies import Strategies, required
from assay.warehouses.writes import Load, Merge, Replace


class PostgresStrategies(Strategies):
    names = (*Strategies.names, "microbatch")
    obeys_truthy_nulls = True
    filter_alias = " _dbt_et_filter_subq_{}"

    def microbatch(self, load: Load) -> Merge | Replace:
        required(load, "unique_key", "microbatch")
        return self.merge(load)


STRATEGIES = PostgresStrategies()
