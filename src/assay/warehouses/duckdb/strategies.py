"""The incremental strategies of dbt-duckdb."""

from __future__ import annotations

from assay.core.errors import AssayError
from assay.warehouses.strategies import Strategies
from assay.warehouses.writes import APPEND, SOURCE, Load, Merge, Replace, all_of, bracketed

_TARGET = "DBT_INCREMENTAL_TARGET"


class DuckDBStrategies(Strategies):
    names = (*Strategies.names, "microbatch")
    takes_one_predicate = True

    def delete_insert(self, load: Load) -> Merge | Replace:
        if not (keys := load.terms("unique_key")):
            return APPEND
        predicates = bracketed(self.predicates(load))
        if isinstance(
            load.config.get("predicates") or load.config.get("incremental_predicates") or None, str
        ):
            raise AssayError("Under delete+insert, the predicates must be a list.")
        if isinstance(load.config["unique_key"], str):
            return Replace(all_of([f"({keys[0]}) in (select ({keys[0]}) from {load.new})", *predicates]))
        same = all_of(self.key_matches(load, _TARGET, SOURCE))
        is_new = f"exists (select 1 from {load.new} as {SOURCE} where {same})"
        return Replace(all_of([is_new, *predicates]), _TARGET)

    def microbatch(self, load: Load) -> Merge | Replace:
        if load.config.get("unique_key"):
            raise AssayError("On DuckDB, the strategy microbatch takes no 'unique_key'.")
        in_batch = self.in_batch(load)
        return Replace(all_of([in_batch, *bracketed(self.predicates(load))]), inserted=in_batch)


STRATEGIES = DuckDBStrategies()
