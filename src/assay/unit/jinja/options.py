"""The options of `dbt_unit_testing`, checked and merged."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from assay.core.errors import AssayError, Position
from assay.core.suggest import nearest
from assay.unit.jinja.csv import Separators

_OF_A_TABLE = ("input_format", "column_separator", "line_separator", "type_separator")
_OF_A_MOCK = (*_OF_A_TABLE, "include_missing_columns", "use_database_models")
_OF_A_TEST = (
    *_OF_A_MOCK,
    *("run_as_incremental", "column_transformations", "output_sort_field"),
    *("diff_column", "count_column", "last_spaces_replace_char"),
)
_ALL = (*_OF_A_TEST, "use_qualified_sources", "disable_cache", "verbose", "debug")
_HONOURED = {"the project": _ALL, "a test": _OF_A_TEST, "a mock": _OF_A_MOCK, "an expectation": _OF_A_TABLE}
_SWITCHES = ("include_missing_columns", "use_database_models", "run_as_incremental")
_ON, _OFF = ("true", "yes", "on", "1"), ("false", "no", "off", "0", "", "none")


@dataclass(frozen=True)
class Options:
    values: Mapping[str, Any] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()

    def over(self, outer: Options) -> Options:
        return Options({**outer.values, **self.values}, self.warnings)

    def is_on(self, switch: str) -> bool:
        return bool(self.values.get(switch))

    @property
    def is_csv(self) -> bool:
        return str(self.values.get("input_format")).lower() == "csv"

    @property
    def separators(self) -> Separators:
        given = {kind: self.values.get(f"{kind}_separator") for kind in ("column", "line", "type")}
        return Separators(**{kind: text for kind, text in given.items() if text})


def read_options(given: Any, level: str, place: Callable[[str], Position]) -> Options:
    """`place` tells where an option is written."""
    if not given:
        return Options()
    if not isinstance(given, Mapping):
        raise AssayError(f"The options of {level} must be a dictionary, not {given!r}.", place(""))
    values, warnings = {}, []
    for key, value in given.items():
        name = "use_database_models" if key == "use-database-models" else str(key)
        if name in _HONOURED[level]:
            if problem := _problem(name, value):
                raise AssayError(f"The option '{key}' must be {problem}, not {value!r}.", place(key))
            values[name] = str(value).lower() in _ON if name in _SWITCHES else value
        elif name in _ALL:
            warnings.append(f"{place(name)}: The option '{name}' has no effect on {level}.")
        elif meant := nearest(name, _ALL, cutoff=0.8):
            raise AssayError(f"There is no option '{name}'. Did you mean '{meant}'?", place(name))
        else:
            warnings.append(f"{place(name)}: There is no option '{name}', so it has no effect.")
    return Options(values, tuple(warnings))


def _problem(name: str, value: Any) -> str | None:
    if name in _SWITCHES and str(value).lower() not in (*_ON, *_OFF):
        return "true or false"
    if name.endswith("_separator") and not (isinstance(value, str) and value):
        return "some text"
    if name == "column_transformations" and not isinstance(value, Mapping | None):
        return "a dictionary"
    return None
