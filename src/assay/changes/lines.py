"""The lines of models that a branch changed: by an edit, or through a macro or a var."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate

from assay.changes.branch import Branch
from assay.changes.renames import renames
from assay.core.errors import AssayError
from assay.execution.context import RunContext
from assay.project.model import Node
from assay.render.interface import Overrides, Rendered


def changed_lines(branch: Branch, models: Iterable[Node]) -> dict[str, set[int]]:
    """By path. A model that has not changed is left out, and one that only lost lines has an empty set."""
    now, before = branch.now, branch.before if branch.has_before else None
    old_ids = {new: old for old, new in renames(before, now).items()} if before else {}
    contexts = (RunContext(before, "run"), RunContext(now, "run")) if before else None
    found = {}
    for model in models:
        old = before.nodes.get(old_ids.get(model.unique_id, model.unique_id)) if before else None
        changes: list[Iterable[int]] = []
        if model.path in branch.files:
            path = old.path if old else model.path
            was = branch.revision.read_text(path) if branch.revision.is_file(path) else ""
            edits = _edits(_lines(was), _lines(now.read(model.path)))
            changes += [range(edit.start + 1, edit.stop + 1) for edit in edits]
        if old and contexts and model.unique_id in branch.edited and branch.names.any_differs:
            for is_incremental in {False, model.materialized == "incremental"}:
                earlier = _rendered(contexts[0], old, is_incremental)
                if rendered := _rendered(contexts[1], model, is_incremental):
                    changes += _written_differently(earlier.sql if earlier else "", rendered)
        if changes:
            found[model.path] = {line for change in changes for line in change}
    return found


def _lines(text: str) -> list[str]:
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")]


def _edits(old: Sequence[str], new: Sequence[str]) -> list[range]:
    """Of indexes into `new`."""
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [range(start, stop) for step, _, _, start, stop in steps if step != "equal"]


def _rendered(context: RunContext, model: Node, is_incremental: bool) -> Rendered | None:
    try:
        return context.schemas.listed(model, Overrides({"is_incremental": is_incremental}))[0]
    except AssayError:
        return None


def _written_differently(old_sql: str, rendered: Rendered) -> Iterator[list[int]]:
    """For each change in the SQL, the lines of the model that wrote it. Layout is no change."""
    lines = rendered.sql.split("\n")
    ends = accumulate(len(line) + 1 for line in lines)
    kept = [(line, end - 1) for line, end in zip(lines, ends, strict=True) if line.strip()]
    old = [line.strip() for line in old_sql.split("\n") if line.strip()]
    for edit in _edits(old, [line.strip() for line, _ in kept]):
        offsets = (at for line, end in kept[edit.start : edit.stop] for at in range(end - len(line), end))
        yield [rendered.position(at).line or 1 for at in offsets if not rendered.sql[at].isspace()]
