"""The incremental strategies of dbt-spark."""

from __future__ import annotations

from collections.abc import Collection

from assay.core.errors import AssayError, Unsupported
from assay.warehouses.strategies import Strategies, partition_columns, required
from assay.warehouses.writes import OVERWRITE, Load, Merge, Refusal, Replace, is_among


class SparkStrategies(Strategies):
    names: Collection[str] = ("append", "merge", "insert_overwrite", "microbatch")
    brackets_merge_predicates = False
    default_format = "parquet"

    def file_format(self, load: Load) -> str:
        return str(load.config.get("file_format") or self.default_format)

    def merge(self, load: Load) -> Merge | Replace:
        if self.file_format(load) not in ("delta", "iceberg", "hudi"):
            raise AssayError("The strategy merge needs a 'file_format' of delta, iceberg or hudi.")
        return super().merge(load)

    def insert_overwrite(self, load: Load) -> Merge | Replace:
        if self.file_format(load) == "hudi":
            raise Unsupported("assay cannot follow insert_overwrite on a Hudi table")
        if not (columns := partition_columns(load, "partition_by")):
            return OVERWRITE
        is_empty = " or ".join(f"cast({each} as string) = ''" for each in columns)
        message = "Spark may store an empty partition value as NULL, which assay cannot follow."
        refusals = [Refusal(f"select 1 from {t} where {is_empty}", message) for t in (load.stored, load.new)]
        return Replace(is_among(columns, load.new, nulls_match=True), refusals=refusals)

    def microbatch(self, load: Load) -> Merge | Replace:
        required(load, "partition_by", "microbatch")
        return self.insert_overwrite(load)


STRATEGIES = SparkStrategies()
