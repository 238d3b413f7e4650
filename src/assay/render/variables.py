"""var(), env_var() and config."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import TYPE_CHECKING, Any

from assay.core.errors import AssayError
from assay.core.suggest import did_you_mean
from assay.render.unusable import UnsetEnvVar
from assay.templating.functions import SECRET_PREFIX, read_env_var

if TYPE_CHECKING:
    from assay.render.context import Rendering

_REQUIRED: Any = object()
_OF_A_RUN = ("incremental_predicates", "predicates", "partitions", "begin", "lookback")
BATCH_BOUNDS = ("__dbt_internal_microbatch_event_time_start", "__dbt_internal_microbatch_event_time_end")


class Var:
    def __init__(self, rendering: Rendering) -> None:
        project, package = rendering.project, rendering.node.package
        layers: list[Any] = [rendering.overrides.vars, project.cli_vars]
        for name in (project.name, package):
            declared = project.packages[name].config.get("vars") or {}
            scoped = declared.get(package)
            layers += [scoped if isinstance(scoped, Mapping) else {}, declared]
        self._values = ChainMap(*layers)
        self._render = rendering.render_text
        self._copies: dict[str, Any] = {}  # a template may change a list, which no other test must see

    def has_var(self, var_name: str) -> bool:
        return var_name in self._values

    def __call__(self, var_name: str, default: Any = _REQUIRED) -> Any:
        if var_name not in self._values:
            if default is _REQUIRED:
                raise AssayError(
                    f"The var '{var_name}' is not set. Declare it in dbt_project.yml, pass it with --vars "
                    f"or override it in the test.{did_you_mean(str(var_name), map(str, self._values))}"
                )
            return default
        value = self._values[var_name]
        if isinstance(value, str):
            return self._render(value)
        if var_name not in self._copies:
            self._copies[var_name] = deepcopy(value)
        return self._copies[var_name]


def env_var_function(rendering: Rendering) -> Callable[..., Any]:
    def env_var(var: str, default: Any = None) -> Any:
        if var in rendering.overrides.env_vars:
            return rendering.overrides.env_vars[var]
        if var.startswith(SECRET_PREFIX):
            raise AssayError(f"{var} is a secret, which dbt allows only in profiles.yml and packages.yml.")
        if var in rendering.project.stand_ins:
            if default is not None:
                return default
            rendering.last_unset = var
            return UnsetEnvVar(var)
        return read_env_var(rendering.project.env, var, default)

    return env_var


class Config:
    """dbt's parse has already applied the calls of config(), so here they change nothing."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = values
        self._stated: dict[str, Any] = {}
        self._gave_batch = False

    def __call__(self, /, *args: Any, **kwargs: Any) -> str:
        stated = args[0] if args and isinstance(args[0], Mapping) else kwargs
        self._stated |= {key: _as_text(stated[key]) for key in _OF_A_RUN if key in stated}
        return ""

    def set(self, name: str, value: Any) -> str:
        return ""

    def get(self, name: str, default: Any = None, validator: Any = None) -> Any:
        self._gave_batch |= name in BATCH_BOUNDS
        key = {"pre_hook": "pre-hook", "post_hook": "post-hook"}.get(name, name)
        return _look_up(self._values, key, default, validator)

    def require(self, name: str, validator: Any = None) -> Any:
        return self.get(name, _REQUIRED, validator)

    def meta_get(self, name: str, default: Any = None, validator: Any = None) -> Any:
        return _look_up(self._values.get("meta") or {}, name, default, validator)

    def meta_require(self, name: str, validator: Any = None) -> Any:
        return self.meta_get(name, _REQUIRED, validator)

    def persist_relation_docs(self) -> Any:
        return (self.get("persist_docs") or {}).get("relation", False)

    def persist_column_docs(self) -> Any:
        return (self.get("persist_docs") or {}).get("columns", False)


def _as_text(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [str(each) for each in value]
    return value if value is None or isinstance(value, int) else str(value)


def _look_up(values: Mapping[str, Any], name: str, default: Any, validator: Any) -> Any:
    value = deepcopy(values[name]) if name in values else default
    if value is _REQUIRED:
        raise AssayError(f"The config '{name}' is required, but this model does not set it.")
    if validator is not None and default is not None:
        validator(value)
    return value
