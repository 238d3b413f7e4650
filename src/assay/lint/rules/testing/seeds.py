"""Unit tests that are made of seeds."""

from __future__ import annotations

import posixpath
import re
import textwrap
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from assay.core.errors import Position
from assay.core.names import name_key
from assay.core.suggest import did_you_mean
from assay.edit.changes import CannotEdit, Change, Create, Move, Replace
from assay.edit.yaml.edits import dump
from assay.files.csv_table import parse_csv
from assay.lint.context import Lint
from assay.lint.facts.data_tests import add_tests, comparing_package, items_of, with_arguments
from assay.lint.facts.seed_fixtures import Fixtures
from assay.lint.fixes.config_edits import yaml_file
from assay.lint.rule import Finding, Fix, rule
from assay.project.model import INPUT, OUTPUT, Node
from assay.templating.tokens import jinja_tags

_ASSERTIONS = ("equal_rowcount", "equality")
_PLAIN_REF = re.compile(r"""(?<![\w.])ref\s*\(\s*(['"])(\w+)\1\s*\)""")


@rule("-", "E", "-")
def test_seed_name(lint: Lint, *, macro: str = "custom_ref") -> Iterator[Finding]:
    """A fixture seed's name matches no model or source, or lacks its prefix.

    The name links it to a model. Write `TEST_INPUT_<parent>` for the rows that stand in for a model or a
    source table, and `TEST_OUTPUT_<model>` for those that the tested model must give.
    """
    fixtures, project = lint.shared(Fixtures), lint.project
    nodes = (*project.nodes.values(), *project.disabled)
    for prefix, seeds, kinds in (
        (INPUT, fixtures.inputs, ("model", "source", "snapshot", "seed")),
        (OUTPUT, fixtures.outputs, ("model",)),
    ):
        names = {node.name.upper() for node in nodes if node.resource_type in kinds}
        what = "model or source table" if prefix == INPUT else "model"
        for name, seed in seeds.items():
            if name not in names:
                message = (
                    f"There is no {what} '{name}'. "
                    f"Name the seed {prefix}<its name>.{did_you_mean(name, names)}"
                )
                yield Finding(lint.places.of_file(seed), message, seed)
    swap = re.compile(rf"""\b{re.escape(macro)}\s*\(\s*['"](\w+)['"]\s*,\s*(?:\w+\s*=\s*)?['"](\w+)['"]""")
    by_name = {seed.name: seed for seed in lint.every("seed") if not seed.name.upper().startswith(INPUT)}
    for model in lint.models if by_name else ():
        for parent, name in (
            call
            for tag in jinja_tags(lint.places.text(model.path), up_to=macro)
            for call in swap.findall(tag.text)
        ):
            if name in by_name:
                message = f"'{name}' stands in for '{parent}' in tests. Name it {INPUT}{parent}."
                yield Finding(lint.places.of_file(by_name[name]), message, by_name[name])


@rule("-", "W", "-", unless=("test-seed-name",))
def test_seed_unpaired(lint: Lint) -> Iterator[Finding]:
    """An output seed has no input seed, or nothing uses an input seed.

    Without an input, the expected rows are compared with live data. Not every parent needs one, and one input
    may serve several models.
    """
    fixtures = lint.shared(Fixtures)
    for seed, model in fixtures.pairs():
        if model.parents and not fixtures.inputs_of(model):
            message = (
                f"'{model.name}' has expected rows but no input. "
                f"Add the seed {INPUT}{lint.parents(model)[0].name}."
            )
            yield Finding(lint.places.of_file(seed), message, seed)
    for seed in filter(lint.is_asked, fixtures.inputs.values()):
        if seed.name not in fixtures.used and not lint.children(seed):
            message = (
                f"No test uses '{seed.name}'. "
                f"Add the seed {OUTPUT}<model> for a model below it, or delete it."
            )
            yield Finding(lint.places.of_file(seed), message, seed)


@rule("-", "E", "-", fix="safe", unless=("test-seed-name",))
def test_seed_yaml_missing(lint: Lint) -> Iterator[Finding]:
    """An output seed has no YAML file of its own name in the seed folder.

    That file holds the tests that compare the seed with its model.
    """
    package = lint.project.packages[lint.project.name]
    folders = tuple(f"{folder}/" for folder in package.folders["seed"])
    for seed, model in lint.shared(Fixtures).pairs():
        path = lint.places.yaml_path(seed)
        if path and path.startswith(folders) and posixpath.splitext(posixpath.basename(path))[0] == seed.name:
            continue
        wanted = f"{posixpath.splitext(seed.path)[0]}.yml"
        if path:
            fix = Fix(partial(_move_entry, lint, seed, wanted), True)
            yield Finding(
                lint.places.of_entry(seed), f"Move the entry of '{seed.name}' to {wanted}.", seed, fix
            )
        else:
            message = (
                f"'{seed.name}' has no YAML. Write {wanted}, with `equal_rowcount` and `equality` tests."
            )
            fix = Fix(partial(_write_entry, lint, seed, model, wanted), False)
            yield Finding(lint.places.of_file(seed), message, seed, fix if comparing_package(lint) else None)


def _move_entry(lint: Lint, seed: Node, path: str) -> list[Change]:
    if (entry := lint.places.entry(seed)) is None:
        raise CannotEdit(f"The entry of '{seed.name}' must be moved by hand.")
    if len(entry.siblings.items) == 1 and set(entry.parent.keys) <= {"version", "seeds"}:
        return [Move(entry.mapping.path, path)]
    file = yaml_file(lint, entry.mapping.path)
    text = "version: 2\n\nseeds:\n" + textwrap.indent(file.entry_text(entry.mapping), "  ")
    return [*file.remove_item(entry.siblings, entry.mapping), Create(path, text)]


def _write_entry(lint: Lint, seed: Node, model: Node, path: str) -> list[Change]:
    entry = {"name": seed.name, "data_tests": _assertions(lint, seed, model, _ASSERTIONS)}
    return [Create(path, dump({"version": 2, "seeds": [entry]}))]


def _header(lint: Lint, seed: Node) -> Sequence[str]:
    delimiter = seed.config.get("delimiter")
    return parse_csv(lint.places.text(seed.path), Position(seed.path, 1), delimiter=delimiter).header


def _assertions(lint: Lint, seed: Node, model: Node, names: Sequence[str]) -> list[dict[str, Any]]:
    more = {"equality": {"compare_columns": list(_header(lint, seed))}}
    return [
        with_arguments(
            lint, f"{comparing_package(lint)}.{name}", {"compare_model": model.call, **more.get(name, {})}
        )
        for name in names
    ]


@rule("-", "E", "-", fix="unsafe", unless=("test-seed-yaml-missing",))
def test_seed_assertions_missing(lint: Lint) -> Iterator[Finding]:
    """An output seed is not compared with its model by both `equality` and `equal_rowcount`.

    dbt_utils' `equality` compares sets, so only the row count finds a repeated row. The tests may come from
    dbt_utils or assay, and may be enabled for a test target alone. Each of `compare_columns` must be in the
    seed.
    """
    for seed, model in lint.shared(Fixtures).pairs():
        both = {seed.unique_id, model.unique_id}
        tests = [test for test in (*lint.tests_of(seed), *lint.tests_of(model)) if both <= set(test.reads)]
        present = {test.name for test in tests} | _conditional_comparisons(lint, seed, model)
        if missing := [name for name in _ASSERTIONS if name not in present]:
            names = " and ".join(f"`{name}`" for name in missing)
            fix = Fix(partial(add_tests, lint, seed, _assertions(lint, seed, model, missing)), False)
            yield Finding(
                lint.places.of_entry(seed),
                f"'{seed.name}' is not fully compared with its model. "
                f"Add {names} with `compare_model: {model.call}`.",
                seed,
                fix if comparing_package(lint) else None,
            )
        for test in (test for test in tests if test.name == "equality"):
            listed, header = test.arguments.get("compare_columns") or [], _header(lint, seed)
            for name in listed.split(",") if isinstance(listed, str) else listed:
                if name_key(name.strip()) not in {name_key(each.strip()) for each in header}:
                    yield Finding(
                        next((item.position for item in items_of(lint, test)), lint.places.of_entry(seed)),
                        f"{seed.path} has no column '{name}'. Add it, or take it out of `compare_columns`."
                        f"{did_you_mean(name, header)}",
                        seed,
                    )


@rule("-", "W", "-", fix="unsafe")
def test_seed_not_wired(lint: Lint, *, macro: str = "custom_ref") -> Iterator[Finding]:
    """A tested model reads a parent that has an input seed with a plain `ref`.

    Under `dbt build`, its test then runs on live rows. Write `{{ custom_ref('A', 'TEST_INPUT_A') }}`, or
    `assay.custom_ref`. Nothing is reported if the project overrides `ref` itself.
    """
    fixtures, project = lint.shared(Fixtures), lint.project
    if f"macro.{project.name}.ref" in project.macros:
        return
    known = {
        f"macro.{project.name}.{macro}": macro,
        f"macro.{macro}": macro,
        f"macro.assay.{macro}": f"assay.{macro}",
    }
    call = next((name for key, name in known.items() if key in project.macros), None)
    for _, model in fixtures.pairs():
        if model.package != project.name:
            continue
        named = fixtures.named_by(model)
        for tag in jinja_tags(lint.places.text(model.path)):
            for ref in _PLAIN_REF.finditer(tag.text):
                if (seed := fixtures.inputs.get(ref[2].upper())) and seed not in named:
                    swap = f"{call or macro}({ref[1]}{ref[2]}{ref[1]}, {ref[1]}{seed.name}{ref[1]})"
                    change = Replace(model.path, tag.start + ref.start(), tag.start + ref.end(), swap)
                    yield Finding(
                        lint.places.at(model.path, change.start),
                        f"'{seed.name}' is never read in place of '{ref[2]}'. Write {swap}.",
                        model,
                        Fix(partial(list, [change]), False) if call else None,
                    )


def _conditional_comparisons(lint: Lint, seed: Node, model: Node) -> set[str]:
    """The seed's tests of the model whose `enabled` is Jinja. The manifest has them only when it is true."""
    entry = lint.places.entry(seed)
    declared = entry.mapping.value() if entry else {}
    names = set()
    for test in declared.get("data_tests") or declared.get("tests") or ():
        for name, body in test.items() if isinstance(test, dict) else ():
            if isinstance(body, dict):
                settings = body | (body.get("arguments") or {}) | (body.get("config") or {})
                compared = _PLAIN_REF.search(str(settings.get("compare_model")))
                if "{{" in str(settings.get("enabled")) and compared and compared[2] == model.name:
                    names.add(name.rpartition(".")[2])
    return names
