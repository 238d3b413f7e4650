"""The incremental strategies of dbt-snowflake."""

from __future__ import annotations

from assay.warehouses.strategies import Strategies
from assay.warehouses.writes import Load, Merge, Replace, all_of

_TARGET = "DBT_INTERNAL_TARGET"


class SnowflakeStrategies(Strategies):
    names = (*Strategies.names, "insert_overwrite", "microbatch")
    obeys_truthy_nulls = True
    instant = "to_timestamp_tz('{}')"

    def insert_overwrite(self, load: Load) -> Merge | Replace:
        """It has no partitions, so the whole table goes."""
        listed = load.listed("overwrite_columns")
        return Replace("true", columns=[load.column(each, "overwrite_columns") for each in listed])

    def microbatch(self, load: Load) -> Merge | Replace:
        return Replace(all_of([*self.predicates(load), self.in_batch(load, f"{_TARGET}.")]), _TARGET)


STRATEGIES = SnowflakeStrategies()
