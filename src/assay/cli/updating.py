"""`assay test --update`."""

from __future__ import annotations

from collections.abc import Sequence

from assay.cli.output import terminal
from assay.cli.output.places import place_keys
from assay.cli.output.progress import with_progress
from assay.core.english import count_of
from assay.edit.apply import apply, diff
from assay.project.model import Project
from assay.unit.case import Listing
from assay.unit.runner import Runner
from assay.update.plan import edits_of, plan_updates


def update_tests(project: Project, tests: Sequence[Listing], output_format: str) -> list[dict[str, object]]:
    """Writes the new rows and shows the diff. It gives what became of each failing test, for JSON."""
    runner = Runner(project)
    updates = plan_updates(runner, list(with_progress(runner.run_all(tests), len(tests), "Testing")))
    if edits := edits_of(updates):
        shown = diff(project.root, edits)
        apply(project.root, edits)
        terminal.print_diff(f"{shown}\n", err=output_format != "text")
        count = count_of(sum(bool(each.edits) for each in updates), "test")
        terminal.notice(
            f"Updated {count}. Read the diff: the new rows are what the model gives, right or wrong."
        )
    elif not updates:
        terminal.notice("No selected test fails on its rows, so nothing was updated.")
    for each in updates:
        if each.why_not:
            terminal.warn(f"{each.test.position}: {each.test.name} was not updated. {each.why_not}")
    return [
        {"name": each.test.name, "model": each.test.model, **place_keys(each.test.position)}
        | {"updated": bool(each.edits), "message": each.why_not}
        for each in updates
    ]
