"""A unit test as seeds: one for each input, and one for the rows that are expected."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence

from assay.core.errors import AssayError
from assay.execution.context import RunContext
from assay.execution.given import Mock, seed_rows
from assay.generate import FILL_IN
from assay.generate.plan import Data, Plan
from assay.generate.reads import inputs_of, outputs_of
from assay.generate.recorded.names import RECORDED
from assay.generate.recorded.seeds import FIRST_RUN, Seed, SeedRows, csv_text, seed_rows_for
from assay.lint.context import Lint
from assay.lint.facts.data_tests import comparing_package, with_arguments
from assay.project.model import INPUT, OUTPUT, Node, Project
from assay.schema.seeds import read_seed
from assay.unit.formats.seed_pairs import list_seed_pairs

_USE_YAML = "Leave out --format seeds."


def add_seed_pair(plan: Plan, model: Node, seconds: float | None) -> None:
    """It searches for rows for so many seconds. With None, it writes a skeleton."""
    if model.version != model.latest_version:
        raise AssayError(f"Seeds can test only the latest version of '{model.name}'. {_USE_YAML}")
    project, context = plan.project, RunContext(plan.project)
    seeds = {node.name.upper(): node for node in project.nodes.values() if node.resource_type == "seed"}
    output = OUTPUT + model.name.upper()
    if output in seeds:
        plan.notes.append(f"{seeds[output].path} holds what '{model.name}' is expected to give.")
        return
    # A seed that the model reads stands for itself, and these tests are of a first run.
    reads = [read for read in inputs_of(model, context, FIRST_RUN) if read.node.resource_type != "seed"]
    names = [INPUT + read.node.name.upper() for read in reads]
    fixtures = (
        posixpath.dirname(seed.path)
        for name, seed in seeds.items()
        if name.startswith((INPUT, OUTPUT)) and seed.package == project.name
    )
    folder = next(fixtures, None) or plan.path_in("seed", "")
    running, kept, wanted = _run_by_other_pairs(project), [], {}
    for name, read in zip(names, reads, strict=True):
        columns = [column.name for column in read.columns]
        if names.count(name) > 1 or read.node == model or not re.fullmatch(r"\w+", name):
            raise AssayError(f"No seed's name can stand for {read.node.call} alone. {_USE_YAML}")
        if name in seeds:
            types = seeds[name].config.get("column_types") or {}
            kept.append(Mock(read.node, seed_rows(project, seeds[name]), types=types))
            header = {each.lower() for each in read_seed(project, seeds[name]).header}
            if lacking := [column for column in columns if column.lower() not in header]:
                plan.notes.append(f"{seeds[name].path} is kept. Add to it: {', '.join(lacking)}.")
        elif other := running.get(read.node.unique_id):
            raise AssayError(f"A seed {name} would change what the test {other} runs on. {_USE_YAML}")
        else:
            wanted[read.node] = columns
    if seconds is None:
        blanks = {node: _blank(columns, "null") for node, columns in wanted.items()}
        rows = SeedRows(blanks, _blank([each.name for each in outputs_of(model, context)], FILL_IN), True)
        plan.next_step = f"give the inputs values, replace each {FILL_IN}, then assay test -s {model.name}"
    else:
        rows = seed_rows_for(model, wanted, kept, context, seconds)
        plan.next_step = (
            f"read {output}.csv, which was recorded from the model, then assay mutate -s {model.name}"
        )
    for node, seed in rows.inputs.items():
        _add_seed(plan, folder, INPUT + node.name.upper(), seed, {})
    about: Data = {} if seconds is None else {"description": RECORDED}
    compared = {} if rows.is_whole else {"compare_columns": list(rows.output.types)}
    _add_seed(plan, folder, output, rows.output, about | _comparisons(model, plan, compared))


def _add_seed(plan: Plan, folder: str, name: str, seed: Seed, entry: Data) -> None:
    plan.create(f"{folder}/{name}.csv", seed.text)
    entry = entry | ({"config": {"column_types": dict(seed.types)}} if seed.types else {})
    if entry or name.startswith(OUTPUT):
        plan.add(f"{folder}/{name}.yml", "seeds", {"name": name} | entry)


def _run_by_other_pairs(project: Project) -> dict[str, str]:
    """The nodes that an existing pair leaves unmocked, each with that pair's name."""
    running: dict[str, str] = {}
    for pair in list_seed_pairs(project):
        mocked = {mock.node.unique_id for mock in pair.load().given}
        reached = list(pair.parents)
        for key in reached:
            parents = [each for each in project.nodes[key].parents if each not in mocked]
            running |= dict.fromkeys(parents, pair.name)
            reached += [each for each in parents if each not in reached]
    return running


def _comparisons(model: Node, plan: Plan, compared: Data) -> Data:
    """The tests with which dbt itself compares the seed."""
    lint = Lint(plan.project, "layered")
    if (package := comparing_package(lint)) is None:
        plan.notes.append("Only `assay test` compares these seeds. dbt needs the package assay or dbt_utils.")
        return {}
    tests = []
    for name, more in ((f"{package}.equal_rowcount", {}), (f"{package}.equality", compared)):
        tests.append(test := with_arguments(lint, name, {"compare_model": model.call, **more}))
        # On any other target the model holds real rows, and the comparison would fail each build.
        test[name]["config"] = {"enabled": "{{ target.name == 'test' }}"}
    return {"data_tests": tests}


def _blank(header: Sequence[str], cell: str) -> Seed:
    return Seed(csv_text(header, [[cell] * len(header)]), {})
