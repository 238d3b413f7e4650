"""Options that commands share, spelt as in dbt."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from assay.cli import completion
from assay.cli.questions import TerminalUser
from assay.core.errors import AssayError
from assay.dbt.options import ProjectOptions
from assay.files.yaml_tree import parse_yaml

Callback = Callable[..., Any]


def _dbt_option(name: str, *also: str, **settings: Any) -> Callable[[Callback], Callback]:
    variable = name.removeprefix("--").replace("-", "_").upper()
    return click.option(name, *also, envvar=[f"DBT_ENGINE_{variable}", f"DBT_{variable}"], **settings)


def _read_vars(_: click.Context, __: click.Parameter, text: str | None) -> dict[str, Any]:
    try:
        mapping = parse_yaml(text or "", "--vars").as_mapping("It")
        if any(":" in key and item.is_null for key, item in mapping.entries.items()):
            raise AssayError("Put a space after each colon.")
        return mapping.value()
    except AssayError as error:
        raise click.BadParameter(f"{error.message} Example: --vars '{{region: north}}'") from None


def _one_state(_: click.Context, __: click.Parameter, given: tuple[Path, ...]) -> Path | None:
    if given[1:]:
        raise click.BadParameter("Give one folder. Only `assay prune` reads several.")
    return given[0] if given else None


_FOLDER = click.Path(file_okay=False, path_type=Path)
_PROJECT_OPTIONS = (
    _dbt_option(
        "--project-dir",
        type=_FOLDER,
        help="The dbt project's folder. Default: this folder, or the nearest project above it.",
    ),
    _dbt_option("--profiles-dir", type=_FOLDER, help="The folder of profiles.yml."),
    _dbt_option("--profile", metavar="NAME", help="Use this profile, not the one in dbt_project.yml."),
    _dbt_option("--target", "-t", metavar="NAME", help="Which target of the profile to use."),
    click.option("--vars", metavar="YAML", callback=_read_vars, help="Project variables, as '{key: value}'."),
    click.option(
        "--adapter",
        type=str.lower,
        metavar="NAME",
        help="Your warehouse's dbt adapter, if there is no profile.",
    ),
    click.option(
        "--dbt",
        envvar="ASSAY_DBT",
        metavar="PROGRAM",
        help="The dbt program to use. Default: the one on PATH.",
    ),
    click.option(
        "--manifest",
        type=click.Path(dir_okay=False, path_type=Path),
        help="Use this manifest.json, and never run dbt.",
    ),
    click.option("--deps", is_flag=True, help="Run `dbt deps` if packages are missing. It uses the network."),
)


def project_options(callback: Callback) -> Callback:
    """Gives the command one argument, `options`, for them all."""

    @functools.wraps(callback)
    def gathered(**arguments: Any) -> Any:
        arguments["user"] = TerminalUser(verbose=bool(arguments.get("verbose")))
        own = {name: arguments.pop(name) for name in ProjectOptions.__dataclass_fields__ if name in arguments}
        return callback(options=ProjectOptions(**own), **arguments)

    return functools.reduce(lambda inner, option: option(inner), reversed(_PROJECT_OPTIONS), gathered)


def typed_project_options() -> list[str]:
    """Those of this call, for a command that we suggest."""
    ctx, words = click.get_current_context(silent=True), []
    for name in ("project_dir", "profiles_dir", "profile", "target", "vars", "adapter", "dbt", "manifest"):
        if ctx and ctx.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE:
            value = ctx.params[name]
            text = json.dumps(value, default=str, ensure_ascii=False) if name == "vars" else str(value)
            words += [f"--{name.replace('_', '-')}", text]
    return words


def selection_options(callback: Callback) -> Callback:
    """--selector reaches the command as `select`, and --state as part of its `options`."""

    @functools.wraps(callback)
    def gathered(selector: str | None, **arguments: Any) -> Any:
        if selector is not None:
            if arguments["select"]:
                raise click.UsageError("Use --selector or --select, not both.")
            arguments["select"] = (f"selector:{selector}",)
        return callback(**arguments)

    named = click.option("--selector", metavar="NAME", help="Use a named selector from selectors.yml.")
    state = _dbt_option(
        "--state",
        multiple=True,
        callback=_one_state,
        type=click.Path(path_type=Path),
        metavar="FOLDER",
        help="The folder of the earlier manifest.json that state:modified compares with.",
    )
    option = functools.partial(
        click.option, multiple=True, metavar="SELECTOR", shell_complete=completion.selectors
    )
    select = option(
        "--select", "-s", help="What to select, as in dbt: a name, +model+, tag:name, path:folder or a glob."
    )
    return select(option("--exclude", help="What to leave out of the selection.")(named(state(gathered))))


def since_option(what: str = "what has changed, or can break,") -> Callable[[Callback], Callback]:
    """The command gets None without it, and an empty text for the main branch."""
    described = f"Check only {what} since REF, a branch or commit. Default REF: the main branch."
    return click.option("--since", is_flag=False, flag_value="", metavar="[REF]", help=described)


def format_option(*names: str) -> Callable[[Callback], Callback]:
    choice = click.Choice(["text", *names])
    return click.option(
        "--format", "output_format", type=choice, default="text", help="The output format. Default: text."
    )


def time_limit_option(default: int) -> Callable[[Callback], Callback]:
    return click.option(
        "--time-limit",
        "seconds",
        type=click.FloatRange(0, min_open=True),
        default=default,
        metavar="SECONDS",
        help=f"How long to search for rows, per model. Default: {default}.",
    )


def preset_option(default: str | None = None) -> Callable[[Callback], Callback]:
    from assay.lint.presets import PRESETS

    described = f"The conventions to follow. Default: {default or 'the preset in assay.yml'}."
    return click.option("--preset", type=click.Choice(sorted(PRESETS)), default=default, help=described)
