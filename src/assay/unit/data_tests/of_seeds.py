"""The data tests that read only seeds, whose rows are in the repository."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from assay.core.errors import Position, Unsupported
from assay.execution.context import RunContext
from assay.execution.data_tests import Breach, run_data_test
from assay.execution.given import Unmocked
from assay.execution.materializations.hooks import check_hooks
from assay.project.data_tests import data_test_of
from assay.project.model import INPUT, OUTPUT, Node, Project
from assay.project.places import Places
from assay.unit.case import Case, Listing
from assay.unit.data_tests.finding import own_data_tests, position_of

_MOST_BYTES = 1_000_000  # each test loads its seeds anew


def seed_data_tests(project: Project, select: Sequence[str]) -> list[Node]:
    """Those that `select` cannot reach may be left out, since generic tests are slow to load."""
    seeds = {
        key: node
        for key, node in project.nodes.items()
        if node.resource_type == "seed" and not node.name.upper().startswith((INPUT, OUTPUT))
    }
    singular = [
        node
        for node in project.nodes.values()
        if node.resource_type == "test" and node.parents and seeds.keys() >= set(node.parents)
    ]
    described = [seed for seed in seeds.values() if seed.entry.get("patch_path")]
    if not (singular or described) or _names_only_models(project, select, [*seeds.values(), *singular]):
        return []
    own = {test.unique_id: test for seed in seeds.values() for test in own_data_tests(project, seed)}
    return [test for test in own.values() if seeds.keys() >= set(test.parents)]


def _names_only_models(project: Project, select: Sequence[str], others: Sequence[Node]) -> bool:
    words = {word.removesuffix("+") for word in " ".join(select).split()}
    models = {node.name for node in project.nodes.values() if node.resource_type == "model"}
    paths = (path for node in others for path in project.files_of(node))
    taken = {*project.packages, *(part for path in paths for part in re.split(r"[/.]", path))}
    return bool(words) and words <= models - taken


def list_seed_tests(project: Project, tests: Sequence[Node]) -> list[Listing]:
    places, listings = Places(project), []
    for test in tests:
        seed = project.nodes[data_test_of(test.entry).owner or test.parents[0]]
        position = position_of(project, places, test)
        named = (test.unique_id, test.name, seed.name, test.package, position)
        load = partial(Case, test, (), expect=None, unmocked=Unmocked.RUN)
        listings.append(Listing(*named, test.fqn, test.tags, test.parents, load, is_of_seed=True))
    return listings


def check_seed_test(case: Case, context: RunContext) -> list[Breach]:
    for seed in (context.project.nodes[key] for key in case.model.parents):
        _check_loads_plainly(context.project, seed)
    breach = run_data_test(case, context)
    return [breach] if breach else []


def _check_loads_plainly(project: Project, seed: Node) -> None:
    place = Position(seed.path)
    check_hooks(seed.config, place)
    if len(project.workspace.read_bytes(seed.path)) > _MOST_BYTES:
        raise Unsupported(f"The seed '{seed.name}' is over {_MOST_BYTES // 10**6} MB.", place)
