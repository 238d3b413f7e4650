"""From a command's options to the project, and to the part of it that they select."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from assay.cli.output.terminal import notice, warn
from assay.core.english import count_of
from assay.core.errors import AssayError
from assay.dbt.options import ProjectOptions
from assay.project.model import Node, Project
from assay.project.named_selectors import default_selection
from assay.project.selection import Selector
from assay.reparse.load import load_project

if TYPE_CHECKING:
    from assay.changes.branch import Branch


def load(options: ProjectOptions) -> Project:
    return load_project(options, announce_parse)


def announce_parse() -> None:
    notice("Parsing with dbt. The result is cached for later runs.")


def load_branch(project: Project, options: ProjectOptions, since: str) -> Branch:
    from assay.changes.branch import Branch

    branch = Branch(project, options, since, announce_parse)
    if not branch.files:
        notice(f"Nothing in the project has changed since {branch.base.name}.")
    return branch


def say_reach(branch: Branch, reached: int, among: int, kind: str) -> None:
    if branch.why_everything:
        notice(f"Checking every {kind}. {branch.why_everything}")
    elif branch.files:
        notice(f"The changes since {branch.base.name} reach {reached:,} of {count_of(among, kind)}.")


def or_default(project: Project, select: Sequence[str], exclude: Sequence[str]) -> tuple[str, ...]:
    """`select`, or else the project's default selector."""
    chosen = default_selection(project, select, exclude)
    if chosen and not select:
        notice(f"Using the default selector '{chosen[0].partition(':')[2]}' of selectors.yml.")
    return chosen


def selected(
    project: Project,
    select: Sequence[str],
    exclude: Sequence[str],
    kind: str,
    is_wanted: Callable[[Node], bool] = lambda node: True,
    *,
    data_tests: Sequence[Node] = (),
) -> list[Node]:
    """Empty only if `state:` finds no change, since a mistake must not look like a pass."""
    selector = Selector(project, data_tests=data_tests)
    chosen = selector.select(select, exclude)
    every = {**project.nodes, **{test.unique_id: test for test in data_tests}}
    nodes = [node for key, node in every.items() if key in chosen and is_wanted(node)]
    if not nodes and selector.may_be_empty:
        notice(f"No {kind} matches the state selector.")
    elif not nodes:
        none = f"No {kind} is selected." if select or exclude else f"The project has no {kind}s."
        raise AssayError(" ".join([none, *selector.unmatched]))
    for warning in selector.unmatched:
        warn(warning)
    return nodes
