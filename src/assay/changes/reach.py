"""The nodes and unit tests that a change can break."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from assay.changes.branch import Branch
from assay.dbt.layout import PROJECT_FILE
from assay.edit.baseline import BASELINE_FILE
from assay.project.model import INPUT, OUTPUT, Node
from assay.project.selection import reach
from assay.unit.case import Listing
from assay.unit.result import Status
from assay.unit.runner import Runner
from assay.unit.suite import list_tests


def reached_nodes(branch: Branch) -> set[str]:
    """The edited nodes and their descendants, by unique id."""
    now = branch.now
    loaded = {node.identifier.lower() for node in _edited(branch) if node.resource_type == "seed"}
    # A seed that loads a source's table gives the source its columns.
    sources = {k for k, node in now.nodes.items() if node.source_name and node.identifier.lower() in loaded}
    return reach((branch.edited & now.nodes.keys()) | sources, now.children.__getitem__)


def reached_among(branch: Branch, nodes: Sequence[Node]) -> list[Node]:
    """Those whose dry run may differ. A generic test is in no graph, so it goes by its parents."""
    if BASELINE_FILE in branch.files:
        return list(nodes)
    reached = reached_nodes(branch)
    return [node for node in nodes if not reached.isdisjoint((node.unique_id, *node.parents))]


def reached_tests(branch: Branch, tests: Sequence[Listing]) -> list[Listing]:
    if not branch.files or branch.why_everything:
        return list(tests) if branch.files else []
    now, reached = branch.now, reached_nodes(branch)
    words = _words(branch, reached)
    paths = {test.position.path for test in tests}
    files = branch.files | {now.nodes[key].path for key in reached if now.nodes[key].resource_type == "test"}
    files |= {path for path in paths if not path.endswith(".csv") and _mentions(now.read(path), words)}
    if any(node.name.upper().startswith((INPUT, OUTPUT)) for node in _edited(branch)):
        files |= {path for path in paths if path.endswith(".csv")}  # seed pairs share their inputs
    # Of two tests with one name, the second is refused.
    names = {(test.model, test.name) for test in tests if test.position.path in files}
    found = {t.unique_id for t in tests if (t.model, t.name) in names or not reached.isdisjoint(t.parents)}
    found |= {test.unique_id for test in tests if _may_meet_data_test(test, branch, words)}
    found |= _broken_neighbours(branch, [test for test in tests if test.unique_id not in found])
    return [test for test in tests if test.unique_id in found]


def _may_meet_data_test(test: Listing, branch: Branch, words: set[str]) -> bool:
    """Generic tests are in no graph, and YAML names their macros without `test_`."""
    if test.is_of_seed:
        named = {word.removeprefix("test_") for word in words}
        return PROJECT_FILE in branch.files or _mentions(branch.now.read(test.position.path), named)
    return test.runs_data_tests and any(p.endswith((".sql", ".yml", ".yaml", ".csv")) for p in branch.files)


def _edited(branch: Branch) -> list[Node]:
    """As they were, and as they are."""
    projects = [branch.now] if branch.why_everything else [branch.before, branch.now]
    return [each.nodes[key] for each in projects for key in branch.edited & each.nodes.keys()]


def _words(branch: Branch, reached: set[str]) -> set[str]:
    """The macros, vars, seeds, fixtures and lost nodes by whose names a test may reach a change."""
    now = branch.now
    words = branch.names.names - {"graph"}
    words |= {n.name for n in _edited(branch) if n.resource_type == "seed" or n.unique_id not in now.nodes}
    in_sql = words | {now.nodes[key].name for key in reached}
    for project in (branch.before, now):
        for package in project.packages.values():
            for path in (f.path for f in (*package.files, *package.assay_files) if f.role == "fixture"):
                is_sql = project is now and path.endswith(".sql")
                if path in branch.files or (is_sql and _mentions(now.read(path), in_sql)):
                    words.add(PurePosixPath(path).stem)
    return words


def _mentions(text: str, words: Iterable[str]) -> bool:
    text = text.lower()
    return any(w in text and re.search(rf"(?<!\w){re.escape(w)}(?!\w)", text) for w in map(str.lower, words))


def _broken_neighbours(branch: Branch, others: Sequence[Listing]) -> set[str]:
    """An input's undeclared columns are learnt from all that read it, so an edit can reach a sibling's test.

    That is rare, and only running the test shows it.
    """
    now = branch.now
    parents = {key for node in _edited(branch) for key in node.parents if key in now.nodes}
    near = reach(parents, now.children.__getitem__) - parents
    others = [test for test in others if not test.is_of_seed]
    failing = _failing(Runner(now), [test for test in others if not near.isdisjoint(test.parents)])
    if not failing:
        return failing
    earlier = [test for test in list_tests(branch.before) if test.unique_id in failing]
    return failing - _failing(Runner(branch.before), earlier)


def _failing(runner: Runner, tests: Sequence[Listing]) -> set[str]:
    return {result.test.unique_id for result in runner.run_all(tests) if result.status is not Status.PASS}
