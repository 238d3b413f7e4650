"""The incremental strategies of dbt-databricks."""

from __future__ import annotations

from assay.core.errors import Unsupported
from assay.warehouses.spark.strategies import SparkStrategies
from assay.warehouses.strategies import required
from assay.warehouses.writes import (
    APPEND,
    DEST,
    SOURCE,
    Load,
    Merge,
    Refusal,
    Replace,
    all_of,
    is_among,
    is_not,
)


class DatabricksStrategies(SparkStrategies):
    names = (*SparkStrategies.names, "delete+insert", "replace_where")
    takes_one_predicate = True
    default_format = "delta"

    def null_keys_match(self, load: Load) -> bool:
        return True

    def merge(self, load: Load) -> Merge | Replace:
        if not isinstance(statement := super().merge(load), Merge):
            return statement
        target, source = load.config.get("target_alias") or DEST, load.config.get("source_alias") or SOURCE
        return Merge(
            all_of([*self.predicates(load), *self.key_matches(load, target, source)]), target, source
        )

    def delete_insert(self, load: Load) -> Merge | Replace:
        """Its predicates choose the new rows. Before runtime 17.1 they choose the stored ones too."""
        required(load, "unique_key", "delete+insert")
        keys, predicates = load.terms("unique_key"), load.listed("incremental_predicates")
        inserted = all_of(predicates or ["true"])
        deleted = is_among(keys, f"{load.new} where {inserted}", nulls_match=True)
        formerly = all_of([is_among(keys, load.new, nulls_match=len(keys) > 1), *predicates])
        refusal = Refusal(
            f"select 1 from {load.stored} where {is_not(deleted)} <> {is_not(formerly)}",
            "Which of these rows delete+insert deletes depends on the version of the Databricks runtime.",
        )
        return Replace(deleted, inserted=inserted, refusals=[refusal])

    def insert_overwrite(self, load: Load) -> Merge | Replace:
        is_legacy = load.flags.get("use_replace_on_for_insert_overwrite") is False
        if load.config.get("liquid_clustered_by") or (is_legacy and load.config.get("partition_by")):
            raise Unsupported("What this insert_overwrite replaces depends on the Databricks compute.")
        return super().insert_overwrite(load)

    def replace_where(self, load: Load) -> Merge | Replace:
        return _replaced_where(load, self.predicates(load))

    def microbatch(self, load: Load) -> Merge | Replace:
        assert load.batch is not None
        time = f"cast({load.term(load.config['event_time'], 'event_time')} as timestamp)"
        return _replaced_where(load, [*self.predicates(load), self.within(time, load.batch)])


def _replaced_where(load: Load, predicates: list[str]) -> Replace:
    if not predicates:
        return APPEND
    condition = all_of(predicates)
    message = f"A new row does not meet the condition of `replace where`: {' and '.join(predicates)}"
    outside = Refusal(f"select 1 from {load.new} where {is_not(condition)}", message, is_error=True)
    return Replace(condition, refusals=[outside])


STRATEGIES = DatabricksStrategies()
