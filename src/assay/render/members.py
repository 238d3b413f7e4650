"""Every name in dbt's context that is not a macro, and how to make its value for one rendering."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from copy import deepcopy
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NoReturn

from assay.core.errors import AssayError, Unsupported, unanswerable
from assay.render.database.adapter import Adapter, api
from assay.render.graph import model_variable
from assay.render.macros import Return
from assay.render.names import own_relation
from assay.render.unusable import Unanswered
from assay.render.variables import BATCH_BOUNDS, Config, Var, env_var_function
from assay.templating.functions import FUNCTIONS, modules

if TYPE_CHECKING:
    from assay.render.context import Rendering

_UNANSWERED = (
    "adapter_macro context_macro_stack load_agate_table metric selected_resources submit_python_job write"
)
_OTHER_EXCEPTIONS = (
    "column_type_missing missing_config missing_materialization missing_relation raise_ambiguous_alias "
    "raise_ambiguous_catalog_match raise_cache_inconsistent raise_contract_error raise_dataclass_not_dict "
    "raise_dep_not_found raise_duplicate_patch_name raise_duplicate_resource_name "
    "raise_invalid_property_yml_version relation_wrong_type"
)
_EXCEPTIONS = "compiler_error database_error dependency_error fail_fast_error not_implemented"
_FLAGS_OFF = "CACHE_SELECTED_ONLY DEBUG EMPTY FAIL_FAST FULL_REFRESH NO_PRINT QUIET STORE_FAILURES WARN_ERROR"
_FLAGS_OF_A_RUN = (
    "INDIRECT_SELECTION INVOCATION_COMMAND LOG_CACHE_EVENTS LOG_FORMAT LOG_PATH PARTIAL_PARSE PRINTER_WIDTH "
    "PROFILES_DIR SEND_ANONYMOUS_USAGE_STATS STATIC_PARSER TARGET_PATH USE_COLORS USE_EXPERIMENTAL_PARSER "
    "VERSION_CHECK WARN_ERROR_OPTIONS WRITE_JSON"
)
_METADATA_PREFIX = "DBT_ENV_CUSTOM_ENV_"


class _InvocationArguments(dict[str, Any]):
    def __missing__(self, name: str) -> NoReturn:
        raise unanswerable(f"invocation_args_dict.{name}")

    def get(self, name: str, default: Any = None) -> Any:
        return self[name]


def _invocation_arguments(rendering: Rendering) -> _InvocationArguments:
    variables = deepcopy(dict(rendering.project.cli_vars))
    return _InvocationArguments(
        which=rendering.shared.command, vars=variables, full_refresh=False, empty=False
    )


class _RuntimeConfig(SimpleNamespace):
    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(name) if name.startswith("_") else unanswerable(f"ref.config.{name}")


def _ref(rendering: Rendering) -> Callable[..., Any]:
    """Packages such as elementary reach dbt's own configuration through `builtins.ref.config`."""
    project = rendering.project

    def ref(*names: Any, **options: Any) -> Any:
        return rendering.ref(*names, **options)

    vars(ref)["config"] = _RuntimeConfig(
        project_name=project.name,
        profile_name=project.target.profile_name,
        target_name=project.target.name,
        cli_vars=deepcopy(dict(project.cli_vars)),
    )
    return ref


def _batch_bounds(rendering: Rendering) -> dict[str, Any]:
    batch = rendering.overrides.batch
    return {} if batch is None else dict(zip(BATCH_BOUNDS, (batch.start, batch.end), strict=True))


def _model(rendering: Rendering) -> dict[str, Any]:
    model = model_variable(rendering.project, rendering.node)
    if (batch := rendering.overrides.batch) is not None:
        model["batch"] = {"id": batch.id, "event_time_start": batch.start, "event_time_end": batch.end}
        model["config"] |= _batch_bounds(rendering)
    return model


def _flags(rendering: Rendering) -> SimpleNamespace:
    return SimpleNamespace(
        WHICH=rendering.shared.command,
        INTROSPECT=True,
        **dict.fromkeys(_FLAGS_OFF.split(), False),
        **{name: Unanswered(f"flags.{name}") for name in _FLAGS_OF_A_RUN.split()},
    )


def _target(rendering: Rendering) -> dict[str, Any]:
    target = rendering.project.target
    unknown = {key: Unanswered(f"target.{key}") for key in target.warehouse.login_keys.split()}
    return unknown | target.context


def _raise(msg: object, node: object = None) -> NoReturn:
    raise AssayError(str(msg).strip())


def _exceptions(rendering: Rendering) -> dict[str, Any]:
    def raiser(name: str) -> Callable[..., NoReturn]:
        return lambda *args, **kwargs: _raise(f"exceptions.{name}: {[*args, *kwargs.values()]}")

    return {
        "warn": lambda msg, node=None: rendering.log(msg),
        **{f"raise_{name}": _raise for name in _EXCEPTIONS.split()},
        **{name: raiser(name) for name in _OTHER_EXCEPTIONS.split()},
    }


def _return(data: Any) -> NoReturn:
    raise Return(data)


def _try_or_compiler_error(message_if_exception: str, func: Any, *args: Any, **kwargs: Any) -> Any:
    try:
        return func(*args, **kwargs)
    except Unsupported:
        raise
    except Exception as error:
        raise AssayError(message_if_exception) from error


def _any_of(*allowed: Any) -> Callable[[Any], None]:
    def validate(value: Any) -> None:
        if not any(value == one or (isinstance(one, type) and isinstance(value, one)) for one in allowed):
            raise AssayError(f"The value '{value}' is not one of {', '.join(map(str, allowed))}.")

    return validate


def _metadata_variables(rendering: Rendering) -> dict[str, str]:
    found = rendering.project.env.items()
    return {name.removeprefix(_METADATA_PREFIX): v for name, v in found if name.startswith(_METADATA_PREFIX)}


def _always(value: Any) -> Callable[[Rendering], Any]:
    return lambda rendering: value


MEMBERS: Mapping[str, Callable[[Rendering], Any]] = {
    **{name: _always(function) for name, function in FUNCTIONS.items()},
    **{name: _always(Unanswered(name)) for name in _UNANSWERED.split()},
    **dict.fromkeys(("compiled_code", "defer_relation", "sql"), _always(None)),
    "adapter": Adapter,
    "api": lambda r: api(r.builtins["adapter"]),
    "builtins": lambda r: r.builtins,
    "column": lambda r: r.builtins["api"]["Column"],
    "config": lambda r: Config({**r.node.config, **_batch_bounds(r)}),
    "context": lambda r: r.scope,
    "database": lambda r: r.node.database,
    "dbt_metadata_envs": _metadata_variables,
    "dbt_version": lambda r: r.project.dbt_version,
    "env": lambda r: r.builtins["target"],
    "env_var": env_var_function,
    "exceptions": _exceptions,
    "execute": _always(True),
    "flags": _flags,
    "function": lambda r: r.function,
    "graph": lambda r: r.shared.graph.copy(),
    "invocation_args_dict": _invocation_arguments,
    "invocation_id": lambda r: r.shared.invocation_id,
    "load_result": lambda r: r.statements.load,
    "log": lambda r: r.log,
    "model": _model,
    "modules": lambda r: modules(),
    "post_hooks": lambda r: deepcopy(r.node.config.get("post-hook", [])),
    "pre_hooks": lambda r: deepcopy(r.node.config.get("pre-hook", [])),
    "print": lambda r: r.log,
    "project_name": lambda r: r.project.name,
    "ref": _ref,
    "render": lambda r: r.render_text,
    "return": _always(_return),
    "run_started_at": lambda r: r.shared.started_at,
    "schema": lambda r: r.node.schema,
    "source": lambda r: r.source,
    "sql_now": lambda r: r.project.target.warehouse.sql_now or Unanswered("sql_now"),
    "store_raw_result": lambda r: r.statements.store_raw,
    "store_result": lambda r: r.statements.store,
    "target": _target,
    "this": lambda r: own_relation(r.project, r.node),
    "thread_id": lambda r: threading.current_thread().name,
    "try_or_compiler_error": _always(_try_or_compiler_error),
    "validation": lambda r: {"any": _any_of},
    "var": Var,
}
