"""dbt's own incremental strategies. Each warehouse's `strategies.py` says where its adapter departs."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from assay.core.batches import Batch
from assay.core.errors import AssayError, Unsupported
from assay.warehouses.writes import (
    APPEND,
    DEST,
    SOURCE,
    Load,
    Merge,
    Replace,
    all_of,
    bracketed,
    is_among,
    is_name,
    null_safe,
)


class Strategies:
    """Each name has a method, with _ for +."""

    names: Collection[str] = ("append", "merge", "delete+insert")
    obeys_truthy_nulls = False  # the flag that lets a NULL key match in a merge
    takes_one_predicate = False  # as text, and not in a list
    brackets_merge_predicates = True
    event_time, instant = "{}", "'{}'"  # how a parent's column and a batch's bound are written
    filter_alias = ""  # for a filtered parent, from its name

    def write(self, name: str, load: Load) -> Merge | Replace:
        statement: Merge | Replace = getattr(self, name.replace("+", "_"))(load)
        return statement

    def within(self, column: str, batch: Batch) -> str:
        time = self.event_time.format(column)
        return f"{time} >= {self.instant.format(batch.start)} and {time} < {self.instant.format(batch.end)}"

    def predicates(self, load: Load) -> list[str]:
        setting = "predicates" if load.config.get("predicates") else "incremental_predicates"
        if isinstance(load.config.get(setting), str) and not self.takes_one_predicate:
            raise AssayError(f"'{setting}' must be a list. Put the condition in square brackets.")
        return load.listed(setting)

    def append(self, load: Load) -> Merge | Replace:
        return APPEND

    def merge(self, load: Load) -> Merge | Replace:
        if not load.config.get("unique_key"):
            return APPEND
        on = [*self.predicates(load), *self.key_matches(load, DEST, SOURCE)]
        return Merge(all_of(bracketed(on) if self.brackets_merge_predicates else on))

    def key_matches(self, load: Load, target: str, source: str) -> list[str]:
        """dbt puts the alias before the key's text, whatever that is."""
        pairs = [(f"{source}.{key}", f"{target}.{key}") for key in load.terms("unique_key")]
        return [null_safe(*pair) if self.null_keys_match(load) else " = ".join(pair) for pair in pairs]

    def null_keys_match(self, load: Load) -> bool:
        """The flag does not reach a key that is written as a list."""
        is_set = self.obeys_truthy_nulls and load.flags.get("enable_truthy_nulls_equals_macro")
        return bool(is_set) and isinstance(load.config["unique_key"], str)

    def delete_insert(self, load: Load) -> Merge | Replace:
        if not (keys := load.listed("unique_key")):
            return APPEND
        terms = [load.term(part, "unique_key") for key in keys for part in _between_commas(key)]
        return Replace(all_of([is_among(terms, load.new), *self.predicates(load)]), DEST)

    def in_batch(self, load: Load, alias: str = "") -> str:
        assert load.batch is not None
        return self.within(alias + load.term(load.config["event_time"], "event_time"), load.batch)


def _between_commas(sql: str) -> Iterator[str]:
    depth = start = 0
    for mark in re.finditer(r"""'[^']*'|"[^"]*"|[(),]""", sql):
        depth += (mark[0] == "(") - (mark[0] == ")")
        if mark[0] == "," and not depth:
            yield sql[start : mark.start()]
            start = mark.end()
    yield sql[start:]


def required(load: Load, setting: str, strategy: str) -> None:
    if not load.config.get(setting):
        raise AssayError(f"On this warehouse, the strategy {strategy} needs '{setting}'.")


def partition_columns(load: Load, setting: str) -> list[str]:
    if not all(map(is_name, load.listed(setting))):
        raise Unsupported(f"assay cannot follow an expression in '{setting}'")
    return load.terms(setting)


STRATEGIES = Strategies()
