"""A diff as JSON, as Markdown for a reviewer, and as GitHub annotations."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from html import escape
from pathlib import Path

import click

from assay.cli.output.data import rows_as_data
from assay.cli.output.diff.tables import rows_of
from assay.cli.output.diff.words import Report, gist, label, title
from assay.cli.output.github import annotation
from assay.cli.output.places import place_keys
from assay.cli.output.sheets import Sheet, markdown
from assay.diff.result import Example, ModelDiff, Status
from assay.engine.base import ResultSet

_WIDTH = 100
_MOST_LISTED = 40
_LONGEST_GIST, _LONGEST_SENTENCE = 160, 600
_MOST_CHARACTERS = 45_000  # GitHub takes 65,536 in a comment


def as_json(report: Report) -> str:
    base = {"ref": report.base.name, "commit": report.base.commit}
    seeds = list(map(asdict, report.seeds))
    return json.dumps({"models": list(map(_model, report.diffs)), "base": base, "seeds": seeds})


def _model(diff: ModelDiff) -> dict[str, object]:
    columns = [
        {"name": c.name, "change": c.change.value, "old_type": c.old_type, "new_type": c.new_type}
        | {"reaches": asdict(c.reach)}
        for c in diff.changes.columns
    ]
    return {
        "model": diff.model,
        "path": diff.position.path,
        "status": diff.status.value,
        "columns": columns,
        "example": diff.example and _example(diff.example),
        "is_tested": bool(diff.tested_by),
        "tested_by": diff.tested_by,
        "renamed_from": diff.renamed_from,
        "rows_reach": diff.changes.rows and asdict(diff.changes.rows.reach),
        "through": list(diff.through.values()),
        "breaks": [
            {"test": b.test, "given": _given(b.given), "after": rows_as_data(b.after)} for b in diff.breaches
        ],
        "searched": list(map(asdict, diff.covered)),
        "problems": [{**place_keys(each.position), "message": each.message} for each in diff.problems],
        "notes": diff.notes,
        "in_baseline": diff.in_baseline,
    }


def _example(example: Example) -> dict[str, object]:
    sides = {"before": example.before, "after": example.after}
    return {
        "given": _given(example.given),
        **{name: [] if isinstance(side, str) else rows_as_data(side) for name, side in sides.items()},
        **{f"{name}_error": side for name, side in sides.items() if isinstance(side, str)},
        **({"run": example.run} if example.run else {}),
        **({"guessed": example.guessed} if example.guessed else {}),
        **({"now": example.now.isoformat()} if example.now else {}),
    }


def _given(given: Mapping[str, ResultSet]) -> dict[str, object]:
    return {name: rows_as_data(table) for name, table in given.items()}


def as_markdown(report: Report) -> str:
    diffs = sorted(report.diffs, key=lambda each: not each.fails)
    rows = [
        (title(each), label(each.status), _cut(gist(each), _LONGEST_GIST), _verdict(each))
        for each in diffs[:_MOST_LISTED]
    ]
    parts = ["### assay diff", f"{markdown(report.counts)}."]
    parts += [Sheet(["Model", "Status", "What", "Check"], rows).as_markdown()] * bool(rows)
    left_out = len(diffs) - len(rows)
    for diff in (each for each in diffs[:_MOST_LISTED] if each.status in list(Status)[:3] or each.covered):
        section = "\n".join(_section(diff, report))
        if sum(map(len, parts)) + len(section) > _MOST_CHARACTERS:
            left_out += 1
        else:
            parts.append(section)
    parts += [f"For {left_out:,} more, run `assay diff`."] * bool(left_out)
    advice = (re.sub(r"\\`(assay [a-z -]+)\\`", r"`\1`", markdown(each)) for each in report.advice())
    return "\n\n".join([*parts, *advice])


def _section(diff: ModelDiff, report: Report) -> Iterator[str]:
    """What needs no action is folded away."""
    heading = f"<b>{escape(title(diff))}</b>: {label(diff.status)}"
    yield f"<details{' open' * diff.fails}><summary>{heading}</summary>\n"
    if rows := click.unstyle("\n".join(rows_of(diff, _WIDTH))).rstrip():
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", rows))])
        yield f"{fence}text\n{rows}\n{fence}\n"
    for sentence in (*(f"{each.position}: {each.message}" for each in diff.problems), *report.findings(diff)):
        yield f"- {markdown(_cut(' '.join(sentence.split()), _LONGEST_SENTENCE))}"
    yield "\n</details>"


def _verdict(diff: ModelDiff) -> str:
    if diff.is_untested:
        return "fails: not tested"
    if diff.failing:
        return "a unit test fails"
    return (
        "fails"
        if diff.fails
        else "tested"
        if diff.tested_by
        else "in the baseline"
        if diff.in_baseline
        else "ok"
    )


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def as_annotations(report: Report, root: Path) -> str:
    lines = []
    for diff in report.diffs:
        heading = f"{label(diff.status)}: {title(diff)}"
        level = "error" if diff.fails else "notice"
        lines += [annotation(level, root, each.position, heading, each.message) for each in diff.problems]
        if diff.status is Status.CHANGED:
            text = "\n".join([gist(diff), *rows_of(diff, _WIDTH), *report.findings(diff)])
            lines.append(annotation(level, root, diff.position, heading, click.unstyle(text).strip()))
    return "\n".join([*lines, *report.advice(), report.counts])
