"""A project's tests, and the choice among them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import NoReturn

from assay.core.errors import AssayError, Position
from assay.project.model import OUTPUT, Node, Project
from assay.project.selection import Selectable, Selector
from assay.unit.case import Listing
from assay.unit.data_tests.of_seeds import list_seed_tests, seed_data_tests
from assay.unit.formats.seed_pairs import list_seed_pairs
from assay.unit.formats.yaml_listing import IsWanted, list_yaml_tests
from assay.unit.jinja.listing import has_cases, list_jinja_tests
from assay.workspace.reads import Read, recording

_NONE = "The project has no unit tests. `assay generate test MODEL` writes some."


class NoTests(AssayError):
    """The project or the selection has none that can run."""


@dataclass(frozen=True)
class Selection:
    tests: Sequence[Listing]
    warnings: Sequence[str] = ()
    disabled: Sequence[Listing] = ()  # those that would otherwise be selected
    may_be_empty: bool = False  # it is of what has changed


def list_tests(project: Project) -> list[Listing]:
    """The enabled ones."""
    return [test for test in _every_test(project) if not test.why_disabled]


def _every_test(project: Project, is_wanted: IsWanted | None = None) -> list[Listing]:
    files = (_disabled_file(node) for node in project.disabled if _is_unit_test(project, node))
    in_yaml = list_yaml_tests(project, is_wanted)
    return [*in_yaml, *list_jinja_tests(project), *list_seed_pairs(project), *files]


def _is_unit_test(project: Project, node: Node) -> bool:
    if node.resource_type == "seed":
        return node.name.upper().startswith(OUTPUT) and node.unique_id not in project.nodes
    return node.path.endswith(".sql") and has_cases(project, node)


def _disabled_file(node: Node) -> Listing:
    """It counts as one test, since the cases of a disabled file may not render."""
    why = "Its file, or a model that it names, is disabled."

    def refuse() -> NoReturn:
        raise AssayError(why)

    named = (f"unit_{node.unique_id}", node.name, "", node.package, Position(node.path, 1))
    return Listing(*named, node.fqn, node.tags, node.parents, refuse, why_disabled=why)


def select_tests(
    project: Project,
    select: Sequence[str] = (),
    exclude: Sequence[str] = (),
    *,
    is_wanted: IsWanted | None = None,
    with_seeds: bool = False,
) -> Selection:
    """Raises an AssayError if that leaves no test, since a run of nothing must not look like a pass.

    A test that `is_wanted` refuses may be left out. `with_seeds` adds the data tests of seeds.
    """
    of_seeds = seed_data_tests(project, select) if with_seeds else []
    if is_wanted := is_wanted or _named_by(project, select, exclude):
        with suppress(AssayError):  # what to tell the user depends on all the tests
            selection = _choose(project, _every_test(project, is_wanted), select, exclude, of_seeds)
            if not selection.warnings:
                return selection
    return _choose(project, _every_test(project), select, exclude, of_seeds)


def _named_by(project: Project, select: Sequence[str], exclude: Sequence[str]) -> IsWanted | None:
    """A plain word can select only tests that have it in their own or their model's name or path."""
    words = " ".join([*select, *exclude]).split()
    if not select or not all(re.fullmatch(r"\w+", word) and word not in project.packages for word in words):
        return None
    has_word = re.compile("|".join(words)).search
    models = {node.name for node in project.nodes.values() if has_word("_".join([*node.fqn, node.name]))}
    return lambda path, name, model: model in models or bool(has_word(f"{path} {name}"))


def _choose(
    project: Project,
    every: Sequence[Listing],
    select: Sequence[str],
    exclude: Sequence[str],
    of_seeds: Sequence[Node],
) -> Selection:
    tests = [test for test in every if not test.why_disabled]
    disabled = [test for test in every if test.why_disabled]
    if disabled and not tests:
        raise NoTests(f"Every unit test is disabled. {_first(disabled)}")
    if not tests and not of_seeds:
        raise NoTests(_NONE)
    if not select and not exclude:
        return Selection([*tests, *list_seed_tests(project, of_seeds)], [_NONE] * (not tests), disabled)
    selector = Selector(project, (_selectable(project, test) for test in (*disabled, *tests)), of_seeds)
    chosen = selector.select(select, exclude)
    on_seeds = list_seed_tests(project, [test for test in of_seeds if test.unique_id in chosen])
    selected = [test for test in tests if test.unique_id in chosen]
    disabled = [test for test in disabled if test.unique_id in chosen]
    if not selected and selector.may_be_empty:
        return Selection(on_seeds, ["No unit test is in that state."], disabled, may_be_empty=True)
    if disabled and not selected:
        raise NoTests(f"Every selected unit test is disabled. {_first(disabled)}")
    if not selected and not on_seeds:
        raise NoTests(" ".join(["No unit test is selected." if tests else _NONE, *selector.unmatched]))
    # A test whose model is misspelt may be meant for a selected one, so it runs beside its neighbours.
    files = {test.position.path for test in selected}
    strays = [
        test for test in tests if test.needs_model and not test.parents and test.unique_id not in chosen
    ]
    kept = selector.select((), exclude)
    selected += [test for test in strays if test.position.path in files and test.unique_id in kept]
    elsewhere = (test for test in strays if test.position.path not in files)
    return Selection(
        [*selected, *on_seeds],
        [
            *selector.unmatched,
            *(f"{test.position}: This test names no model of the project." for test in elsewhere),
        ],
        disabled,
    )


def _first(disabled: Sequence[Listing]) -> str:
    return f"The first is at {disabled[0].position}. {disabled[0].why_disabled}"


def _selectable(project: Project, test: Listing) -> Selectable:
    address, made_of = (test.name, test.fqn, (test.position.path,)), cache(partial(_files_of, project, test))
    return Selectable(
        *address, test.unique_id, "unit_test", test.package, test.tags, test.parents, made_of=made_of
    )


def _files_of(project: Project, test: Listing) -> set[str]:
    """The fixtures and seeds that it is read from, up to its first mistake."""
    with recording() as reads, suppress(AssayError):
        test.load()
    nodes = (project.nodes.get(name) for what, name in reads if what is Read.ENTRY)
    seeds = (node for node in nodes if node and node.resource_type == "seed")
    return {name for what, name in reads if what is Read.FILE}.union(*map(project.files_of, seeds))
