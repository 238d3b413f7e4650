"""Which folder a model is in."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence

from assay.core.english import snake_case
from assay.core.errors import Position
from assay.dbt.layout import PROJECT_FILE
from assay.edit.changes import Change, Create, Move
from assay.lint.context import Lint
from assay.lint.facts.origins import has_one_source, only_origin, only_source, stands_for
from assay.lint.fixes.yaml_moves import folders_in_root, root_of
from assay.lint.layers import (
    FOLDERS,
    STAGING_LAYERS,
    Layer,
    folders_of,
    layer_by_folder,
    layer_by_override,
    layer_by_prefix,
    model_root,
)
from assay.lint.presets import database_and_schema
from assay.lint.rule import Finding, Fix, by_preset, rule
from assay.project.model import Node

_TEST_FOLDERS = ("tests", "test", "data_tests")


@rule("W", "W", "-", fix="safe")
def layer_folder_missing(
    lint: Lint,
    *,
    folders: Sequence[str] = by_preset(
        ona=("staging", "marts"), layered=("raw", "marts"), dbt_labs=("staging", "marts")
    ),
) -> Iterator[Finding]:
    """A folder that every project should have is not in the model path.

    The same top folders in every project tell a newcomer where things go. `intermediate` is not asked for, as
    a young project has no use for it. Git drops an empty folder, so the fix puts a `.gitkeep` in it.
    """
    roots = lint.project.packages[lint.project.name].folders["model"]
    if not roots or (lint.paths is not None and PROJECT_FILE not in lint.paths):
        return
    in_use = {folder.lower() for node in lint.every("model") for folder in folders_of(node)}
    layers = {FOLDERS[folder] for folder in in_use & FOLDERS.keys()}
    for folder in folders:
        exists = any(lint.project.workspace.is_dir(f"{root}/{folder}") for root in roots)
        if not exists and folder.lower() not in in_use and FOLDERS.get(folder.lower()) not in layers:
            key = lint.places.document(PROJECT_FILE).as_mapping(PROJECT_FILE).keys.get("model-paths")
            position = key.position if key else Position(PROJECT_FILE, 1)
            path = posixpath.normpath(f"{roots[0]}/{folder}")
            yield Finding(position, f"There is no folder {path}/. Create it.", fix=_create_folder(path))


@rule("W", "E", "W", unless=["singular-test-misplaced"])
def model_layer_unknown(lint: Lint) -> Iterator[Finding]:
    """Neither its folder nor its prefix says which layer a model is in.

    No rule about layers can check such a model. Move or rename it, or name its layer under `layers` in
    `assay.yml`, or in the model's config as `meta: {assay: {layer: marts}}`.
    """
    remedy = lint.preset.layer_advice
    for node in lint.latest_models:
        if lint.layer(node) is None:
            message = f"'{node.name}' is in no layer. {remedy}, or set 'layers' in assay.yml."
            yield Finding(lint.places.of_file(node), message, node)


@rule("E", "E", "E", fix="unsafe", unless=["singular-test-misplaced"])
def model_in_wrong_folder(lint: Lint) -> Iterator[Finding]:
    """A model's prefix names one layer and its folder another.

    The folder decides which config applies, so the model is built as one thing and read as another. Move it,
    or change its prefix. In the `layered` preset every model belongs under `marts/`.
    """
    for node in lint.models:
        if lint.preset.mirrors_warehouse:
            if lint.layer(node) and not _is_under(node, "marts"):
                yield _move(lint, node, f"'{node.name}' is outside marts/.", _mirror(node, "marts"))
            continue
        by_folder, by_prefix = layer_by_folder(node), layer_by_prefix(node)
        if not by_folder or not by_prefix or layer_by_override(node, lint.layer_patterns):
            continue
        if not _may_hold(by_folder, by_prefix):
            problem = f"'{node.name}' has a prefix of the {by_prefix.value} layer, but is in another."
            yield _move(lint, node, problem, _folder_in(lint, node, by_prefix))


@rule("W", "-", "W", fix="unsafe", unless=["model-in-wrong-folder"])
def staging_not_grouped_by_source(
    lint: Lint, *, flat_with_one_source: bool = by_preset(ona=False, layered=False, dbt_labs=True)
) -> Iterator[Finding]:
    """A staging model is not in a folder that is named after its source.

    One folder for each source keeps its tables together, and lets you build them with one selector. Case,
    underscores and plurals are ignored, and `stripe/` will do for the source `raw_stripe`. If one source
    holds the tables of several systems, as in `stripe__payments` and `shop__orders`, each has its own folder.
    """
    if flat_with_one_source and has_one_source(lint):
        return
    for node in lint.models:
        if lint.layer(node) not in STAGING_LAYERS or not (source := only_source(lint, node)):
            continue
        origin = only_origin(lint, node) or source
        is_grouped = any(stands_for(folder, name) for folder in folders_of(node) for name in (source, origin))
        if not is_grouped or layer_by_folder(node) not in STAGING_LAYERS:
            problem = f"'{node.name}' is not in a staging folder for its source, '{origin}'."
            yield _move(lint, node, problem, _folder_in(lint, node, lint.layer(node) or Layer.STAGING))


@rule("-", "W", "-", fix="unsafe", unless=["model-layer-unknown"])
def folder_not_database_schema(lint: Lint, *, check_names: bool = False) -> Iterator[Finding]:
    """A file under `marts/` or `raw/` is not in `<database>/<schema>/`.

    Folders that mirror the warehouse show where each table is. Databases and schemas often differ by target,
    so only the depth is checked. `check_names` also compares the names that are set without Jinja.
    """

    def is_misplaced(node: Node, top: str) -> bool:
        folders = _folders(lint, node)
        if not folders or folders[0].lower() != top:
            return False
        if len(folders) != 3:
            return True
        named = zip(folders[1:], _literal_location(lint, node), strict=True) if check_names else ()
        return any(name and snake_case(name) != snake_case(folder) for folder, name in named)

    for node in lint.models:
        if is_misplaced(node, "marts"):
            problem = f"'{node.name}' is not in marts/<database>/<schema>/."
            yield _move(lint, node, problem, _mirror(node, "marts"))
    for path, table in {table.path: table for table in reversed(lint.sources)}.items():
        if is_misplaced(table, "raw"):
            folder = f"{root_of(lint, path)}/{_mirror(table, 'raw')}"
            new_path = posixpath.normpath(f"{folder}/{posixpath.basename(path)}")
            message = f"The file is not in raw/<database>/<schema>/. Move it to {new_path}."
            yield Finding(lint.places.of_entry(table), message, table, _unsafe_move(path, new_path))


@rule("W", "-", "-", default="W")
def singular_test_misplaced(lint: Lint) -> Iterator[Finding]:
    """A test's query is outside the test paths, so `dbt test` never runs it.

    Move it to a folder that `test-paths` lists. A model or an analysis is taken for a test if nothing reads
    or describes it, and it is called `assert_...` or is in a folder called `tests`.
    """
    package = lint.project.packages[lint.project.name]
    remedy = f"Move it to {next(iter(package.folders['test']), 'tests')}/."
    for node in (*lint.models, *lint.asked("analysis")):
        in_test_folder = any(folder.lower() in _TEST_FOLDERS for folder in folders_of(node))
        is_used = lint.children(node) or lint.places.yaml_path(node)
        if (in_test_folder or node.name.lower().startswith("assert_")) and not is_used:
            message = f"'{node.name}' looks like a test, but dbt does not run it as one. {remedy}"
            yield Finding(lint.places.of_file(node), message, node)
    read_by_dbt = [f"{folder}/" for listed in package.folders.values() for folder in listed]
    for path in sorted(
        p for name in _TEST_FOLDERS for p in package.workspace.walk(name) if p.endswith(".sql")
    ):
        if path.startswith(tuple(read_by_dbt)) or (lint.paths is not None and path not in lint.paths):
            continue
        if re.search(r"{{-?\s*(ref|source)\s*\(", lint.places.text(path)):
            yield Finding(Position(path, 1), f"dbt does not read this folder. {remedy}")


@rule("E", "-", "-")
def utility_reads_source(lint: Lint) -> Iterator[Finding]:
    """A model in `utilities` reads a source.

    Utilities, such as a calendar, stand on their own; seeds and other utilities are fine to read. A model of
    source data belongs in staging.
    """
    for node in lint.models:
        for parent in lint.parents(node) if lint.layer(node) is Layer.UTILITY else ():
            if parent.resource_type == "source":
                message = f"The utility '{node.name}' reads {parent.call}. Move the model to staging/."
                yield Finding(lint.places.of_call(node, parent), message, node)
                break


def _may_hold(folder: Layer, prefix: Layer) -> bool:
    if prefix is Layer.MART:  # dim_dates is a fine utility, and fct_visits a fine metric
        return folder in (Layer.MART, Layer.UTILITY, Layer.METRIC)
    return folder is prefix or (folder in STAGING_LAYERS and prefix in STAGING_LAYERS)


def _is_under(node: Node, top: str) -> bool:
    return [folder.lower() for folder in folders_of(node)[:1]] == [top]


def _folders(lint: Lint, node: Node) -> tuple[str, ...]:
    return folders_of(node) if node.resource_type == "model" else folders_in_root(lint, node.path)


def _folder_in(lint: Lint, node: Node, layer: Layer) -> str:
    """Where the model goes in a layer. A domain's folder above the layers is kept."""
    folders = folders_of(node)
    at = next((index for index, folder in enumerate(folders) if folder.lower() in FOLDERS), None)
    above, below = ((), ()) if at is None else (folders[:at], folders[at + 1 :])
    if layer not in STAGING_LAYERS:
        return "/".join((*above, lint.shared(_spellings).get(layer, layer.value), *below))
    source = only_origin(lint, node)
    base = ["base"] if layer is Layer.BASE else []
    return "/".join((*above, "staging", *([snake_case(source)] if source else []), *base))


def _spellings(lint: Lint) -> dict[Layer, str]:
    """What this project calls each layer's folder, such as `mart` or `marts`."""
    tops = (folder for node in lint.every("model") for folder in folders_of(node)[:1])
    return {FOLDERS[top.lower()]: top for top in tops if top.lower() in FOLDERS}


def _mirror(node: Node, top: str) -> str:
    # The schema that a model asks for, as the built one starts with a developer's own.
    schema = node.config.get("schema") or node.schema
    return f"{top}/{database_and_schema(node.name, node.database, schema)}"


def _literal_location(lint: Lint, node: Node) -> list[str | None]:
    source = lint.places.source_entry(node) if node.resource_type == "source" else None
    written = source.mapping.value() if source else node.entry.get("unrendered_config") or {}
    names = (written.get("database"), written.get("schema") or written.get("name"))
    return [name if isinstance(name, str) and re.fullmatch(r"[\w-]+", name) else None for name in names]


def _move(lint: Lint, node: Node, problem: str, folder: str) -> Finding:
    new_folder = posixpath.normpath(f"{model_root(node)}/{folder}")
    new_path = f"{new_folder}/{posixpath.basename(node.path)}"

    def changes() -> list[Change]:
        from assay.edit.move import move_model

        return move_model(lint.project, node, new_path)

    fix = Fix(changes, is_safe=False)
    return Finding(lint.places.of_file(node), f"{problem} Move it to {new_folder}/.", node, fix)


def _unsafe_move(path: str, new_path: str) -> Fix:
    return Fix(lambda: [Move(path, new_path)], is_safe=False)


def _create_folder(path: str) -> Fix:
    return Fix(lambda: [Create(f"{path}/.gitkeep", "")], is_safe=True)
