"""Shows the rows that would catch a missed mutant."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from assay.cli.output.terminal import printable, style
from assay.engine.values import Value, for_json, show

if TYPE_CHECKING:
    from assay.adequacy.examples.advice import Catch

Catches: TypeAlias = "Mapping[str, Catch | None]"


def catch_lines(catch: Catch | None) -> Iterator[str]:
    if catch is None:
        yield style(
            "  assay found no rows that catch this mutant. It may not change the result at all.", dim=True
        )
        return
    settings = [
        f"{name}: {show(value)}" for each in _overrides(catch).values() for name, value in each.items()
    ]
    yield printable(f"  This test would catch it{', with ' * bool(settings)}{', '.join(settings)}:")
    parts = {**catch.given, "expect": _expected(catch)}
    for label, rows in parts.items():
        yield style(printable(f"    {label}"), dim=True) + ("" if rows else " no rows")
        yield from (printable(f"      {show(dict(row))}") for row in rows)


def catch_as_json(catch: Catch | None) -> dict[str, object] | None:
    if catch is None:
        return None

    def plain(rows: Iterable[Mapping[str, Value]]) -> list[object]:
        return [for_json(dict(row)) for row in rows]

    given = [{"input": name, "rows": plain(rows)} for name, rows in catch.given.items()]
    return {"overrides": for_json(_overrides(catch)), "given": given, "expect": plain(_expected(catch))}


def _overrides(catch: Catch) -> dict[str, dict[str, Any]]:
    sections = ((name, getattr(catch.overrides, name)) for name in ("macros", "vars", "env_vars"))
    return {name: dict(values) for name, values in sections if values}


def _expected(catch: Catch) -> list[Mapping[str, Value]]:
    names = [column.name for column in catch.expected.columns]
    return [dict(zip(names, row, strict=True)) for row in catch.expected.rows]
