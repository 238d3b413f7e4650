"""Compares the project that assay holds with a fresh parse of the same files by real dbt."""

import json
import os
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from assay.core.errors import AssayError
from assay.dbt.options import User
from assay.dbt.program import find_program
from assay.reparse.load import load_project

ABSENT = "(absent)"
FROM_SETS = ("/tags", "/sources", "/depends_on/nodes", "/parents")  # two runs of dbt order these differently


@dataclass
class Parse:
    facts: dict | None  # None if the project was refused
    refusal: str = ""
    started_dbt: bool = False
    reason: str = ""  # for which it was started


class Listener(User):
    reason = ""

    def explain(self, text):
        self.reason = self.reason or text


def held_parse(options, workspace=None):
    starts, user = [], Listener()
    try:
        project = load_project(replace(options, user=user), lambda: starts.append(True), workspace=workspace)
    except AssayError as error:
        return Parse(None, str(error), bool(starts), user.reason)
    return Parse(facts_of(project), "", bool(starts), user.reason)


def fresh_parse(options):
    """dbt reads the files themselves under the real profile, and finds no cache."""
    with tempfile.TemporaryDirectory(prefix="assay-fresh-") as scratch:
        command = ["parse", "--quiet", "--no-partial-parse", "--vars", json.dumps(options.vars)]
        command += ["--profiles-dir", str(options.profiles_dir or options.project_dir)]
        command += ["--target-path", scratch, "--log-path", scratch]
        command += ["--target", options.target] if options.target else []
        status, output = find_program(options.dbt).run(command, options.project_dir, os.environ)
        if status:
            return Parse(None, output)
        return Parse(facts_of(load_project(replace(options, manifest=Path(scratch, "manifest.json")))))


def facts_of(project):
    """All that the parse gives a Project, as plain data. The order of nodes is the file system's."""
    disabled = {}
    for node in sorted(project.disabled, key=lambda node: node.path):
        disabled.setdefault(node.unique_id, []).append(_node_facts(node))
    rest = {
        section: {key: {**entry, "created_at": None} for key, entry in entries.items()}
        for section, entries in project.load_rest().items()
    }
    return {
        "nodes": {key: _node_facts(node) for key, node in project.nodes.items()},
        "disabled": disabled,
        "macros": {key: vars(macro) for key, macro in project.macros.items()},
        "rest": rest,
    }


def _node_facts(node):
    if len(node.entry.get("sources") or ()) > 1:  # dbt's static parser lists them in a random order
        depends_on = {**node.entry["depends_on"], "nodes": sorted(node.entry["depends_on"]["nodes"])}
        entry = {**node.entry, "sources": sorted(node.entry["sources"]), "depends_on": depends_on}
        node = replace(node, entry=entry, parents=tuple(sorted(node.parents)))
    facts = {name: list(value) if isinstance(value, tuple) else value for name, value in vars(node).items()}
    return facts | {"config": None}  # the entry has it


def disagreements(held, fresh):
    """One line for each. Two refusals agree, whatever their words."""
    if held.facts is not None and fresh.facts is not None:
        return list(_differences(held.facts, fresh.facts, ""))
    if held.facts is not None:
        return [f"Only dbt refuses: {fresh.refusal}"]
    return [] if fresh.facts is None else [f"Only assay refuses: {held.refusal}"]


def _differences(ours, theirs, place):
    if isinstance(ours, dict) and isinstance(theirs, dict):
        for key in {**ours, **theirs}:
            yield from _differences(ours.get(key, ABSENT), theirs.get(key, ABSENT), f"{place}/{key}")
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        if place.endswith(FROM_SETS):
            ours, theirs = sorted(ours, key=repr), sorted(theirs, key=repr)
        for at, pair in enumerate(zip(ours, theirs, strict=True)):
            yield from _differences(*pair, f"{place}/{at}")
    elif ours != theirs or type(ours) is not type(theirs):  # in Python, True equals 1
        yield f"{place}: assay has {ours!r:.200}, and dbt has {theirs!r:.200}"
