"""The configs that decide what a run of an incremental model writes."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from assay.core.errors import AssayError, Unsupported
from assay.execution.introspection import MockWarehouse
from assay.execution.materializations.build import Build
from assay.execution.materializations.hooks import check_hooks
from assay.project.model import Project
from assay.render.interface import Rendered

_UNDERSTOOD = ("merge_update_columns", "merge_exclude_columns")
_CHANGES_A_MERGE = re.compile(r"merge_|.*matched_|(update|insert|delete)_condition$")
_WRITES = r"get_(incremental_(default|{0})|{0}(_merge)?)_sql"
_AS_PARSED = {"is_incremental": False, "execute": False}


def config_of_run(build: Build, selected: Rendered) -> dict[str, Any]:
    """dbt parses before each run, so what config() makes of vars and the clock is that run's."""
    config, inputs = dict(build.node.config), build.inputs
    if all(config.get(key) == value for key, value in selected.configured.items()):
        return config
    overrides = replace(inputs.scenario.overrides, macros={**inputs.scenario.overrides.macros, **_AS_PARSED})
    text, at = (build.source.text, build.source.position) if build.source else (None, None)
    try:
        parsed = inputs.context.renderer.render(
            build.node, MockWarehouse(inputs), overrides, text=text, at=at
        )
    except AssayError as error:
        raise Unsupported(f"assay cannot tell what config() sets in this run. {error.message}") from None
    return config | dict(parsed.configured)


def flags_of(project: Project) -> Mapping[str, Any]:
    return project.packages[project.name].config.get("flags") or {}


def strategy_of(project: Project, config: Mapping[str, Any]) -> str:
    """Raises if anything else has a say in what is written."""
    warehouse, chosen = project.target.warehouse, config.get("incremental_strategy")
    strategy = str(warehouse.default_strategy if chosen in (None, "default") else chosen)
    if project.target.assumed and not chosen and config.get("unique_key"):
        raise Unsupported("The default incremental strategy depends on the warehouse. Pass --adapter")
    if strategy not in (known := warehouse.strategies.names):
        raise Unsupported(
            f"assay cannot follow the incremental strategy {chosen or 'of this adapter'}. "
            f"On this warehouse it follows {', '.join(known)}."
        )
    beyond = [key for key, value in config.items() if value and _CHANGES_A_MERGE.match(key)]
    beyond = [key for key in beyond if key not in _UNDERSTOOD]
    beyond += [key for key in ["full_refresh"] if config.get(key)]
    check_hooks(config)
    writes = re.compile(rf"((default|{warehouse.name})__)?{_WRITES.format(strategy.replace('+', '_'))}")
    own = (macro.name for macro in project.macros.values() if macro.package == project.name)
    beyond += filter(writes.fullmatch, own)
    if beyond:
        raise Unsupported(f"assay cannot follow what '{beyond[0]}' does to the table")
    return strategy
