"""Runs `dbt parse`."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from assay.core.errors import AssayError
from assay.core.suggest import nearest
from assay.dbt.environment import Environment
from assay.dbt.manifest import slim
from assay.dbt.operations.login import Login
from assay.dbt.parse_input import ParseInput
from assay.dbt.profile import Target
from assay.dbt.program import Program, dbt_options, quoted_output
from assay.dbt.stand_in import StandInProfile
from assay.dbt.unset_variables import check_variables, refused_variable
from assay.warehouses import KNOWN
from assay.workspace.scratch import scratch_folder


def parse(
    inputs: ParseInput,
    program: Program,
    target: Target,
    variables: Mapping[str, Any],
    env: Mapping[str, str],
    caches: Path,
    on_parse: Callable[[], None],
) -> bytes:
    """The content of a `Manifest`."""
    check_variables(inputs, env)
    on_parse()
    # dbt's own variables (DBT_WARN_ERROR, DBT_TARGET_PATH...) are meant for the user's own runs.
    own_env = {name: value for name, value in env.items() if not name.startswith("DBT_")}
    return _parse(inputs, program, target, variables, own_env | inputs.named_env(env), caches)


def real_parse(program: Program, login: Login) -> dict[str, Any]:
    """The whole manifest of the project as it is, under the user's own profile and environment."""
    with scratch_folder() as scratch:
        content, output = _run(
            program, login.root, login.file.parent, scratch, login.target, login.variables, login.env
        )
    if content is None:
        raise _cannot_parse(login.redact(output))
    manifest: dict[str, Any] = json.loads(content)
    return manifest


def _parse(
    inputs: ParseInput,
    program: Program,
    target: Target,
    variables: Mapping[str, Any],
    env: dict[str, str],
    caches: Path,
) -> bytes:
    from assay.dbt.partial.parser import PartialParser

    with scratch_folder() as scratch:
        project_dir = inputs.write(scratch / "copy")
        profile = StandInProfile(target)

        def run(is_partial: bool) -> tuple[bytes | None, str]:
            while True:
                dbt_env = profile.write(scratch, env)
                content, output = _run(
                    program, project_dir, scratch, scratch, target, variables, dbt_env, is_partial=is_partial
                )
                if not profile.adapt_to(output):
                    return content, output

        if program.is_v2:  # it is quick, and its partial parsing misses edits
            content, output = run(is_partial=False)
        else:
            context = (program.fingerprint, target.scratch_profiles(), variables)
            parser = PartialParser(inputs, context, inputs.named_env(env), caches)
            content, output = parser.parse(run, scratch / "target")
    if content is None:
        if unset := refused_variable(output):
            check_variables(inputs, Environment(env), refused=unset)
        raise _explain(output.replace(str(project_dir), str(inputs.workspace.root)), program, target)
    return slim(content, "manifest.json")


def _run(
    program: Program,
    project_dir: Path,
    profiles_dir: Path,
    scratch: Path,
    target: Target,
    variables: Mapping[str, Any],
    env: Mapping[str, str],
    *,
    is_partial: bool = False,
) -> tuple[bytes | None, str]:
    """The manifest, or None and what dbt printed."""
    command = ["parse", "--quiet", "--partial-parse" if is_partial else "--no-partial-parse"]
    command += dbt_options(project_dir, profiles_dir, scratch, target, variables)
    status, output = program.run(command, project_dir, env)
    written = scratch / "target" / "manifest.json"
    if status or not written.is_file():
        return None, output
    return written.read_bytes(), ""


def _explain(output: str, program: Program, target: Target) -> AssayError:
    if not output:
        return AssayError(f"{program.path} failed and printed nothing. Is it dbt? Pass --dbt PATH.")
    if "Could not find adapter type" in output:
        if (meant := nearest(target.adapter, KNOWN, cutoff=0.8)) not in (None, target.adapter):
            return AssayError(f"dbt has no adapter '{target.adapter}'. Did you mean '{meant}'?")
        return AssayError(
            f"{program.path} has no adapter for {target.adapter}. Install dbt-{target.adapter} beside it. "
            "It is used only to parse: nothing connects."
        )
    return _cannot_parse(output)


def _cannot_parse(output: str) -> AssayError:
    advice = "dbt cannot parse the project. Fix the error that dbt reports, then run again."
    return AssayError(f"{advice}\n\n{quoted_output(output)}")
