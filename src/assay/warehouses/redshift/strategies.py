"""The incremental strategies of dbt-redshift."""

from __future__ import annotations

from assay.warehouses.strategies import Strategies
from assay.warehouses.writes import DEST, Load, Merge, Replace, all_of


class RedshiftStrategies(Strategies):
    names = (*Strategies.names, "microbatch")

    def microbatch(self, load: Load) -> Merge | Replace:
        """Its bounds are timestamps with no zone, unlike those that filter a parent."""
        assert load.batch is not None
        time = load.term(load.config["event_time"], "event_time")
        start, end = (each.replace(tzinfo=None) for each in (load.batch.start, load.batch.end))
        bounds = [f"{time} >= timestamp '{start}'", f"{time} < timestamp '{end}'"]
        return Replace(all_of([*self.predicates(load), *bounds]), DEST)


STRATEGIES = RedshiftStrategies()
