"""The incremental strategies of dbt-bigquery."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from assay.core.errors import AssayError, Unsupported
from assay.warehouses.strategies import Strategies, required
from assay.warehouses.writes import Load, Merge, Refusal, Replace, is_among, is_not


class BigQueryStrategies(Strategies):
    names = ("merge", "insert_overwrite", "microbatch")
    obeys_truthy_nulls = True
    event_time = "cast({} as timestamp)"

    def merge(self, load: Load) -> Merge | Replace:
        if _partitioning(load).get("copy_partitions"):
            raise AssayError("'copy_partitions' needs the strategy insert_overwrite or microbatch.")
        return super().merge(load)

    def insert_overwrite(self, load: Load) -> Merge | Replace:
        """It reads no predicates and no unique_key. The NULL partition is added to, and never replaced."""
        required(load, "partition_by", "insert_overwrite")
        by, listed = _partitioning(load), ", ".join(load.listed("partitions"))
        field = load.term(str(by.get("field")), "partition_by")
        if by.get("copy_partitions"):
            return _copied(load, by, field, listed)
        partition = _partition_of(field, by)
        return Replace(f"{partition} in ({listed})" if listed else is_among([partition], load.new))

    def microbatch(self, load: Load) -> Merge | Replace:
        required(load, "partition_by", "microbatch")
        if (
            _partitioning(load)
            and load.config["partition_by"].get("granularity") != load.config["batch_size"]
        ):
            raise AssayError("The 'granularity' of 'partition_by' must be the same as 'batch_size'.")
        return self.insert_overwrite(load)


def _partitioning(load: Load) -> dict[str, Any]:
    if not isinstance(written := load.config.get("partition_by") or {}, Mapping):
        raise AssayError("'partition_by' must be a dictionary with 'field' and 'data_type'.")
    if written.get("time_ingestion_partitioning"):
        raise Unsupported("assay cannot follow what 'time_ingestion_partitioning' does to the table")
    lowered = {key: value.lower() if isinstance(value, str) else value for key, value in written.items()}
    return {"data_type": "date", "granularity": "day"} | lowered


def _partition_of(field: str, by: Mapping[str, Any]) -> str:
    if by["data_type"] == "int64":
        span = by.get("range")
        return f"({field} - mod({field} - {span['start']}, {span['interval']}))" if span else field
    if (by["data_type"], by["granularity"]) == ("date", "day"):
        return f"date({field})"
    return f"{by['data_type']}_trunc({field}, {by['granularity']})"


def _copied(load: Load, by: Mapping[str, Any], field: str, listed: str) -> Replace:
    """Whole partitions are copied by name, so a new row in any other is dropped."""
    is_range = by["data_type"] == "int64"
    if is_range and (listed or not by.get("range")):
        raise Unsupported("assay cannot follow 'copy_partitions' for these integer partitions")
    if listed:
        start = f"timestamp_trunc(cast({{}} as timestamp), {by['granularity']})"
        starts = f"select {start.format('_assay_listed')} from unnest([{listed}]) as _assay_listed"
        is_listed = f"{start.format(field)} in ({starts})"
        return Replace(is_listed, inserted=is_listed)
    named = f"{field} is not null"
    if is_range:
        named = f"{field} >= {by['range']['start']} and {field} < {by['range']['end']}"
    message = "'copy_partitions' has no name for the partition of a NULL, or of a value outside the range."
    refusal = Refusal(f"select 1 from {load.new} where {is_not(named)}", message, is_error=not is_range)
    return Replace(is_among([_partition_of(field, by)], load.new), refusals=[refusal])


STRATEGIES = BigQueryStrategies()
