"""Names for the shell to complete. They come from the project's files, so that dbt never starts."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

import click

from assay.core.errors import AssayError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    from assay.workspace.base import Workspace

_STORED = ("model", "seed", "snapshot")


def models(ctx: click.Context, _: object, typed: str) -> list[CompletionItem]:
    return _offer(_nodes(ctx, "model"), typed)


def tables(ctx: click.Context, _: object, typed: str) -> list[CompletionItem]:
    return _offer([*_nodes(ctx, *_STORED), *_source_tables(ctx)], typed)


def sources(ctx: click.Context, _: object, typed: str) -> list[CompletionItem]:
    found = list(_source_tables(ctx))
    return _offer(found if "." in typed else (name.partition(".")[0] for name in found), typed)


def selectors(ctx: click.Context, _: object, typed: str) -> list[CompletionItem]:
    from click.shell_completion import CompletionItem

    if "/" in typed:
        return [CompletionItem(typed, type="file")]
    before = re.sub(r"[^+@,]*$", "", typed)
    return _offer((before + name for name in _nodes(ctx, *_STORED)), typed)


def ctes(ctx: click.Context, _: object, typed: str) -> list[CompletionItem]:
    """Of the model that is on the line. Its Jinja is not rendered, so they are found by their looks."""
    names = []
    for disk, path in _files(ctx, "model", "snapshot"):
        if path.endswith(".sql") and PurePosixPath(path).stem == _model_typed(ctx):
            with suppress(AssayError):
                names += re.findall(r"(?i)(\w+)\s+as\s*\(", disk.read_text(path))
    return _offer(names, typed)


def tests(ctx: click.Context, _: object, typed: str) -> list[CompletionItem]:
    """Those in YAML files beside the models, of the model that is on the line."""
    from assay.files.yaml_tree import parse_yaml
    from assay.project.places import entries, name_of

    names = []
    for disk, path in _files(ctx, "model"):
        with suppress(AssayError):
            if path.endswith((".yml", ".yaml")) and "unit_tests" in (text := disk.read_text(path)):
                for test in entries(parse_yaml(text, path).as_mapping(path), "unit_tests"):
                    if (model := test.mapping.get("model")) and model.as_text("'model'") == _model_typed(ctx):
                        names.append(str(name_of(test)))
    return _offer(names, typed)


def _model_typed(ctx: click.Context) -> object:
    """While an option lacks its value, click leaves the argument unread."""
    return ctx.params.get("name") or next(iter(ctx.args), None)


def rules(_: click.Context, __: object, typed: str) -> list[CompletionItem]:
    from assay.lint.registry import all_rules

    return _offer(all_rules(), typed)


def _offer(names: Iterable[str], typed: str) -> list[CompletionItem]:
    """Bash puts a name on the line unquoted, so one that it would take for code is left out."""
    from click.shell_completion import CompletionItem

    plain = {name for name in names if name.startswith(typed) and re.fullmatch(r"[\w.+@,-]+", name)}
    return [CompletionItem(name) for name in sorted(plain)]


def _files(ctx: click.Context, *roles: str) -> Iterator[tuple[Workspace, str]]:
    from assay.dbt.layout import find_root, read_package
    from assay.dbt.rendering import SettingRenderer
    from assay.workspace.disk import Disk

    with suppress(AssayError):  # the command reports it, once it runs
        disk = Disk(find_root(ctx.params.get("project_dir")))
        own = read_package(disk, "", SettingRenderer(os.environ, ctx.params.get("vars") or {}))
        yield from ((disk, file.path) for file in own.files if file.role in roles)


def _nodes(ctx: click.Context, *roles: str) -> list[str]:
    paths = (PurePosixPath(path) for _, path in _files(ctx, *roles))
    return [path.stem for path in paths if path.suffix in (".sql", ".py", ".csv")]


def _source_tables(ctx: click.Context) -> Iterator[str]:
    from assay.files.yaml_tree import parse_yaml
    from assay.project.places import entries, name_of

    for disk, path in _files(ctx, "model"):
        with suppress(AssayError):
            if path.endswith((".yml", ".yaml")) and "sources" in (text := disk.read_text(path)):
                for source in entries(parse_yaml(text, path).as_mapping(path), "sources"):
                    listed = entries(source.mapping, "tables")
                    yield from (f"{name_of(source)}.{name_of(table)}" for table in listed)
