"""From a folder to a Project."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from assay.core.errors import AssayError
from assay.dbt.environment import Environment
from assay.dbt.layout import MissingPackages, Package, find_root, installed_packages, read_package
from assay.dbt.manifest import Manifest, slim
from assay.dbt.options import ProjectOptions
from assay.dbt.parse_input import read_parse_input
from assay.dbt.profile import Target
from assay.dbt.program import find_program
from assay.dbt.rendering import SettingRenderer
from assay.files.yaml_tree import parse_yaml
from assay.project.build import with_manifest
from assay.project.model import Project
from assay.project.settings import read_settings
from assay.project.target import choose_target
from assay.reparse.store import NeedsDbt, ParseStore
from assay.workspace.base import Workspace
from assay.workspace.cache import digest
from assay.workspace.disk import Disk
from assay.workspace.write_lock import check_whole

_NOTHING_PARSED = b'{"dbt_version": "", "adapter_type": null, "nodes": {}, "disabled": [], "macros": {}}\n{}'


def load_project(
    options: ProjectOptions,
    on_parse: Callable[[], None] = lambda: None,
    *,
    with_nodes: bool = True,
    workspace: Workspace | None = None,
) -> Project:
    """`on_parse` is called before dbt starts, which takes seconds. Without nodes, dbt does not start.

    A `workspace` takes the place of the disk and of `options.project_dir`. The profile is always the disk's.
    """
    may_install = workspace is None  # dbt would not see another workspace's list of packages
    workspace = workspace or Disk(find_root(options.project_dir))
    root, env = workspace.root, Environment(os.environ)
    check_whole(root)
    settings = read_settings(workspace)
    render = SettingRenderer(env, options.vars)
    own = _with_vars_file(read_package(workspace, "", render))
    try:
        packages = [own, *installed_packages(own, render)]
    except MissingPackages as missing:
        if not (may_install and offer_deps(missing, options)):
            raise
        packages = [own, *installed_packages(own, render)]
    target_path = env.get("DBT_TARGET_PATH") or render.if_set(own.config.get("target-path")) or "target"
    caches = root / target_path / "assay"
    cache_dir = caches / workspace.cache_name
    inputs = read_parse_input(workspace, packages, workspace.memo(cache_dir / "files"))
    for package in packages:  # a fix may have begun meanwhile, or been made in a local package
        check_whole(package.root)
    stand_ins = inputs.stand_ins(env)

    given = _read_manifest(options.manifest) if options.manifest else None
    given = given if with_nodes else Manifest(_NOTHING_PARSED, "")
    adapter = options.adapter or settings.adapter or (given.core["adapter_type"] if given else None)
    target = choose_target(own, options, render, adapter, parses=given is None)
    empty = Project(
        workspace=workspace,
        name=own.name,
        target_dir=caches.parent,
        cache_dir=cache_dir,
        parse_key="",
        jinja_key=inputs.key(),
        dbt_version="",
        target=_with_default_settings(target, options),
        settings=settings,
        packages={package.name: package for package in packages},
        cli_vars=options.vars,
        env=env,
        stand_ins=stand_ins,
        nodes={},
        disabled=(),
        macros={},
        load_rest=dict,
        state=options.state,
    )
    if given:
        return with_manifest(empty, given)
    program, parse_env = find_program(options.dbt), env | stand_ins
    context = (program.fingerprint, target.scratch_profiles(), options.vars, inputs.named_env(parse_env))
    store = ParseStore(caches, inputs, context)
    if manifest := store.exact():
        return with_manifest(empty, manifest)
    try:
        from assay.reparse.edits import apply_edits

        return apply_edits(empty, store)
    except NeedsDbt as reason:
        options.user.explain(f"dbt is needed: {reason}")
    from assay.dbt.parse import parse

    content = parse(inputs, program, target, options.vars, parse_env, caches, on_parse)
    return with_manifest(empty, store.save(content))


def _with_default_settings(target: Target, options: ProjectOptions) -> Target:
    def version_of(package: str) -> str | None:
        try:
            return find_program(options.dbt).version_of(package)
        except AssayError:  # a given manifest needs no dbt
            return None

    return replace(target, settings={**target.warehouse.default_settings(version_of), **target.settings})


def _with_vars_file(package: Package) -> Package:
    """From dbt 1.12 on, a project may keep its vars in vars.yml."""
    if package.config.get("vars") or not package.workspace.is_file("vars.yml"):
        return package
    listed = (
        parse_yaml(package.workspace.read_text("vars.yml"), "vars.yml").as_mapping("vars.yml").get("vars")
    )
    return replace(package, config={**package.config, "vars": listed.value()}) if listed else package


def _read_manifest(file: Path) -> Manifest:
    try:
        content = slim(file.read_bytes(), str(file))
        return Manifest(content, digest(content))
    except OSError as error:
        raise AssayError(f"The manifest {file} cannot be read: {error.strerror}.") from None


def offer_deps(missing: MissingPackages, options: ProjectOptions) -> bool:
    """Runs `dbt deps` if the user allows it, and says whether it ran."""
    from assay.dbt.deps import install_packages

    user = options.user
    if not options.deps and (options.manifest or not user.allows_deps(missing.shortfall)):
        return False
    program, root = find_program(options.dbt), find_root(options.project_dir)
    user.tell("Running `dbt deps`. It is the one step that uses the network.")
    install_packages(program, root, options.vars, os.environ, may_prompt=user.can_answer)
    return True
