"""The user's target with its secrets left out, and a profile for dbt that can log in nowhere."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from assay.core.errors import AssayError, Position
from assay.core.suggest import did_you_mean
from assay.dbt.layout import Package, path_from
from assay.dbt.options import ProjectOptions
from assay.dbt.rendering import SettingRenderer
from assay.files.yaml_tree import parse_yaml
from assay.warehouses import warehouse_for
from assay.warehouses.base import Warehouse
from assay.workspace.disk import Disk

_DATABASE_KEYS = ("database", "dbname", "project", "catalog")
_SCHEMA_KEYS = ("schema", "dataset")
# Not secret, and read by macros that name schemas or pick warehouses while dbt parses.
_PARSE_KEYS = ("user", "role", "warehouse", "location", "threads")
_RENDER_KEYS = ("host", "port", "account", "method", "external_root")
# DuckDB settings that change what a query gives.
_RESULT_SETTINGS = frozenset(
    {"timezone", "integer_division", "default_null_order", "default_order", "default_collation"}
    | {
        "ieee_floating_point_ops",
        "scalar_subquery_error_on_multiple_rows",
        "old_implicit_casting",
        "lambda_syntax",
    }
)


@dataclass(frozen=True)
class Target:
    adapter: str
    name: str
    database: str | None
    schema: str
    profile_name: str
    details: Mapping[str, Any] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    # None if there is no profile. Paths stay out of the repr, which is part of cache keys.
    profiles_dir: Path | None = field(default=None, repr=False)
    # Nothing says which warehouse the project is for, so the adapter serves only to parse it.
    assumed: bool = False
    file: str | None = field(default=None, repr=False)  # of a DuckDB database
    time_zone: str | None = None  # as the profile writes it
    alternatives: Mapping[str, str] = field(default_factory=dict)  # a target for each other adapter
    is_named: bool = (
        True  # False if assay chose it, as the profile's default needs a variable that is not set
    )
    ansi_mode: bool | None = None

    @property
    def warehouse(self) -> Warehouse:
        return warehouse_for(self.adapter)

    @property
    def context(self) -> dict[str, Any]:
        """dbt's `target` variable."""
        aliases = {alias: getattr(self, part) for alias, part in self.warehouse.aliases.items()}
        names = {"name": self.name, "target_name": self.name, "profile_name": self.profile_name}
        place = {"type": self.adapter, "database": self.database, "schema": self.schema}
        return {"threads": 1, **self.details, **aliases, **names, **place}

    def scratch_profiles(self) -> dict[str, Any]:
        output = {"type": self.adapter, **self.warehouse.dummy_login, "schema": self.schema}
        output |= {key: self.details[key] for key in _PARSE_KEYS if key in self.details}
        output |= self.warehouse.dummy_place(self.database)
        return {self.profile_name: {"target": self.name, "outputs": {self.name: output}}}


def find_target(project: Package, options: ProjectOptions, render: SettingRenderer) -> Target | None:
    """The target that dbt would use, or None if no profiles.yml has the project's profile."""
    profile_name = profile_name_of(project, options, render)
    for file in _profile_files(project.root, options.profiles_dir):
        profiles = parse_yaml(Disk(project.root).read_text(str(file)), str(file)).value()
        if isinstance(profiles, dict) and profile_name in profiles:
            if not options.profiles_dir and file.parent not in _usual_folders(project.root):
                options.user.tell(f"Using the profile in {path_from(project.root, file)}.")
            return _chosen_target(profiles[profile_name], profile_name, file, options, render)
    return None


def default_target(adapter: str, name: str | None, profile_name: str, *, assumed: bool = False) -> Target:
    warehouse = warehouse_for(adapter)
    database, schema = warehouse.default_database, warehouse.default_schema
    return Target(adapter, name or "dev", database, schema, profile_name, assumed=assumed)


def profile_name_of(project: Package, options: ProjectOptions, render: SettingRenderer) -> str:
    return options.profile or str(render.if_set(project.config.get("profile")) or "default")


def adapters_by_target(outputs: Mapping[Any, Any], render: SettingRenderer) -> dict[str, str]:
    types = {str(name): output.get("type") for name, output in outputs.items() if isinstance(output, dict)}
    found = {}
    for name, written in types.items():
        with suppress(AssayError):  # a fault in a target that is not used stops nothing
            if adapter := render.if_set(written):
                found[name] = str(adapter)
    return found


def _usual_folders(root: Path) -> list[Path]:
    return [Path.cwd(), root, Path.home() / ".dbt"]


def _profile_files(root: Path, given: Path | None) -> Iterator[Path]:
    if given and not given.is_dir():
        raise AssayError(f"The profiles folder {given} does not exist. Correct --profiles-dir.")
    folders = [given.resolve()] if given else _usual_folders(root)
    yield from (folder / "profiles.yml" for folder in folders if (folder / "profiles.yml").is_file())
    # A project often keeps the profile of its CI in a folder of its own, which shows its warehouse.
    if not given and len(nested := list(root.glob("*/profiles.yml"))) == 1:
        yield from nested


def _chosen_target(
    profile: Any, profile_name: str, file: Path, options: ProjectOptions, render: SettingRenderer
) -> Target:
    outputs = profile.get("outputs") if isinstance(profile, dict) else None
    if not isinstance(outputs, dict):
        raise AssayError(f"The profile '{profile_name}' needs 'outputs'.", Position(str(file)))
    adapters = adapters_by_target(outputs, render)
    written = profile.get("target", "default")
    is_named = bool(options.target or render.if_set(written) is not None or not adapters)
    name = options.target or (
        str(render(written)) if is_named else _any_target(adapters, written, file, options)
    )
    if not isinstance(output := outputs.get(name), dict):
        message = (
            f"The profile '{profile_name}' has no target '{name}'.{did_you_mean(name, map(str, outputs))}"
        )
        raise AssayError(message, Position(str(file)))
    target = _read_target(output, name, profile_name, file, options, render)
    others = {} if options.target or options.adapter else adapters
    alternatives = {
        adapter: other for other, adapter in reversed(others.items()) if adapter != target.adapter
    }
    return replace(target, alternatives=alternatives, is_named=is_named)


def _any_target(adapters: Mapping[str, str], written: object, file: Path, options: ProjectOptions) -> str:
    """Offline, one target serves as well as another of the same adapter."""
    unset = f"The profile's target is {written}, which has no value"
    if not options.adapter and len(set(adapters.values())) > 1:
        listed = ", ".join(f"{name} ({adapter})" for name, adapter in adapters.items())
        raise AssayError(f"{unset}. Set the variable, or pass --target: {listed}.", Position(str(file)))
    fitting = [name for name, adapter in adapters.items() if adapter == options.adapter] or list(adapters)
    name = "dev" if "dev" in fitting else fitting[0]
    options.user.tell(f"{unset}. Using the target '{name}'. To choose another, pass --target.")
    return name


def _read_target(
    output: Mapping[str, Any],
    name: str,
    profile_name: str,
    file: Path,
    options: ProjectOptions,
    render: SettingRenderer,
) -> Target:
    def first(*keys: str) -> str | None:
        return next((str(value) for key in keys if (value := render.if_set(output.get(key)))), None)

    adapter = options.adapter or first("type")
    if adapter is None:
        raise AssayError(f"The target '{name}' needs a 'type'. Or pass --adapter.", Position(str(file)))
    default = default_target(adapter, name, profile_name)
    own = adapter == first("type")
    details = {
        key: value for key in _PARSE_KEYS + _RENDER_KEYS if own and (value := render.if_set(output.get(key)))
    }
    settings = {
        key: render(value)
        for key, value in (output.get("settings") or {}).items()
        if own and key.lower() in _RESULT_SETTINGS
    }
    schema = first(*_SCHEMA_KEYS) or default.schema
    implied, stored = default.warehouse.locate(first)
    database = (first(*_DATABASE_KEYS) or implied or default.database) if default.database else None
    zones = (render.if_set(_nested(output, keys)) for keys in default.warehouse.zone_keys if own)
    zone = next(map(str, filter(None, zones)), None)
    modes = (str(render.if_set(_nested(output, keys))).lower() for keys in default.warehouse.ansi_keys if own)
    return Target(
        adapter,
        name,
        database,
        schema,
        profile_name,
        details,
        settings,
        file.parent,
        file=stored,
        time_zone=zone,
        ansi_mode=next((mode == "true" for mode in modes if mode in ("true", "false")), None),
    )


def _nested(value: Any, keys: Sequence[str]) -> Any:
    for key in keys:
        value = {str(k).lower(): v for k, v in value.items()}.get(key) if isinstance(value, dict) else None
    return value
