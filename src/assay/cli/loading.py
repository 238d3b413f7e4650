"""From a command's options to the project, and to the part of it that they select."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from assay.cli.output.terminal import notice, warn
from assay.core.errors import AssayError
from assay.dbt.options import ProjectOptions
from assay.project.model import Node, Project
from assay.project.selection import Selector
from assay.reparse.load import load_project


def load(options: ProjectOptions) -> Project:
    return load_project(options, announce_parse)


def announce_parse() -> None:
    notice("Parsing with dbt. The result is cached for later runs.")


def selected(
    project: Project,
    select: Sequence[str],
    exclude: Sequence[str],
    kind: str,
    is_wanted: Callable[[Node], bool] = lambda node: True,
    *,
    data_tests: Sequence[Node] = (),
) -> list[Node]:
    """Never empty, since a run of nothing must not look like a pass."""
    selector = Selector(project, data_tests=data_tests)
    chosen = selector.select(select, exclude)
    every = {**project.nodes, **{test.unique_id: test for test in data_tests}}
    nodes = [node for key, node in every.items() if key in chosen and is_wanted(node)]
    if not nodes:
        none = f"No {kind} is selected." if select or exclude else f"The project has no {kind}s."
        raise AssayError(" ".join([none, *selector.unmatched]))
    for warning in selector.unmatched:
        warn(warning)
    return nodes
