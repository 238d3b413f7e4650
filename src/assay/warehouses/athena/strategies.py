"""The incremental strategies of dbt-athena."""

from __future__ import annotations

from assay.core.errors import AssayError, Unsupported
from assay.warehouses.strategies import Strategies, partition_columns, required
from assay.warehouses.writes import APPEND, Load, Merge, Refusal, Replace, all_of, bracketed, is_among


class AthenaStrategies(Strategies):
    names = ("append", "merge", "insert_overwrite", "microbatch")
    event_time, instant = "cast({} as timestamp)", "timestamp '{}'"

    def predicates(self, load: Load) -> list[str]:
        """It does not read `predicates`."""
        return load.listed("incremental_predicates")

    def merge(self, load: Load) -> Merge | Replace:
        if not _is_iceberg(load):
            raise AssayError("On Athena, the strategy merge needs table_type='iceberg'.")
        required(load, "unique_key", "merge")
        predicates = bracketed([all_of(listed)]) if (listed := self.predicates(load)) else []
        return Merge(all_of([*self.key_matches(load, "target", "src"), *predicates]), "target", "src")

    def insert_overwrite(self, load: Load) -> Merge | Replace:
        if _is_iceberg(load):
            raise AssayError("An Iceberg table on Athena takes the strategy append, merge or microbatch.")
        if not (columns := partition_columns(load, "partitioned_by")):
            return APPEND
        unnamed = " or ".join(f"coalesce(cast({each} as varchar), '') = ''" for each in columns)
        message = "assay cannot follow how dbt-athena replaces a partition whose value is NULL or empty."
        refusal = Refusal(f"select 1 from {load.new} where {unnamed}", message)
        return Replace(is_among(columns, load.new), refusals=[refusal])

    def microbatch(self, load: Load) -> Merge | Replace:
        required(load, "unique_key" if _is_iceberg(load) else "partitioned_by", "microbatch")
        return self.merge(load) if _is_iceberg(load) else self.insert_overwrite(load)


def _is_iceberg(load: Load) -> bool:
    if load.config.get("catalog_name"):
        raise Unsupported("assay cannot follow what 'catalog_name' does to the table")
    return str(load.config.get("table_type")).lower() == "iceberg"


STRATEGIES = AthenaStrategies()
