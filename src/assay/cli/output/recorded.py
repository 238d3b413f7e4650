"""What `assay generate test` covered and caught, and what it could not."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from textwrap import indent
from typing import TYPE_CHECKING

from assay.cli.output.terminal import percent, printable, style
from assay.core.english import count_of
from assay.core.errors import Position

if TYPE_CHECKING:
    from assay.generate.recorded.models import Outcome, Problem
    from assay.project.model import Node, Project

_MOST_GAPS = 5  # of one model, unless all are asked for
_MOST_NAMED = 3
_MOST_MODELS_IN_FULL = 3


def report(project: Project, outcomes: Sequence[Outcome], names: Sequence[str], *, verbose: bool) -> str:
    """`names` are those of all the tests, in order."""
    remaining, in_full = iter(names), verbose or len(outcomes) <= _MOST_MODELS_IN_FULL
    blocks = []
    for outcome in (each for each in outcomes if each.branches):
        model, own = project.nodes[outcome.model], [next(remaining) for _ in outcome.tests]
        lines = [f"{style(model.label, bold=True)}: {_figures([outcome])}"]
        if in_full:
            lines += [f"  {style('+', fg='green')} {name}" for name in own]
            lines += _first(list(_gaps(outcome, model)), None if verbose else _MOST_GAPS)
        blocks.append("\n".join(lines))
    blocks = blocks if in_full else ["\n".join(blocks)]
    blocks += [_raised(each) for outcome in outcomes for each in outcome.raised]
    blocks += _problems(outcomes, verbose)
    if len(outcomes) > 1 and (ran := [each for each in outcomes if each.branches]):
        has_hidden = not in_full and any(each.unreached or each.missed for each in ran)
        blocks.append(
            f"{count_of(len(ran), 'model')}: {_figures(ran)}"
            + " --verbose lists what is still untested." * has_hidden
        )
    return "\n\n".join(filter(None, blocks))


def notes(project: Project, outcomes: Sequence[Outcome]) -> Iterator[str]:
    tests = [test for outcome in outcomes for test in outcome.tests]
    for why in dict.fromkeys(test.why_not_for_dbt for test in tests if test.why_not_for_dbt):
        models = _few([project.nodes[test.model].label for test in tests if test.why_not_for_dbt == why])
        yield f"Tests of {models} are in assay_tests/. dbt cannot run them, because {why}."
    if guessed := [call for test in tests for call in test.guessed]:
        yield (
            f"Rows of {_few(guessed)} are written as SQL, with guessed types, so that they pass under dbt. "
            "To get the rows as YAML, first declare the types with `assay generate sources`."
        )
    if slow := [project.nodes[each.model].label for each in outcomes if each.is_cut_short]:
        yield (
            f"Time ran out for {_few(slow)}. To find more tests, run the command again or raise --time-limit."
        )


def _figures(outcomes: Sequence[Outcome]) -> str:
    def share(left: int, total: int, what: str) -> str:
        text = f"{total - left:,} of {total:,} {what}" + f" ({percent(total - left, total)})" * bool(left)
        return style(text, fg="yellow" if left else "green")

    count, mutants = sum(len(each.tests) for each in outcomes), sum(each.mutants for each in outcomes)
    unreached, missed = (sum(len(each.unreached) for each in outcomes), sum(len(e.missed) for e in outcomes))
    parts = [count_of(count, "new test") if count else "no new test"]
    parts.append(share(unreached, sum(each.branches for each in outcomes), "branches covered"))
    return ", ".join(parts + ([share(missed, mutants, "mutants caught")] if mutants else [])) + "."


def _gaps(outcome: Outcome, model: Node) -> Iterator[str]:
    def gap(line: int, text: str) -> str:
        return f"  {style(str(Position(model.path, line)), fg='cyan')}: {printable(text)}"

    for branch in sorted(outcome.unreached, key=lambda each: each.line):
        yield gap(branch.line, branch.message)
    for mutant in sorted(outcome.missed, key=lambda each: each.line):
        why, after = outcome.hopeless.get(mutant.name), mutant.after.strip() or "(nothing)"
        effect = why.value if why else "no test fails"
        yield gap(mutant.line, f"{effect} if this line becomes: {after}")


def _raised(problem: Problem) -> str:
    head = f"{style('FINDING', fg='red', bold=True)} {style(str(problem.position), fg='cyan')}"
    rows = "\n".join(map(printable, problem.rows.splitlines()))
    message = printable(problem.message.splitlines()[0])
    return f"{head}: {message}\n" + indent(f"The model fails on these rows:\n{rows}", "  ")


def _problems(outcomes: Sequence[Outcome], verbose: bool) -> Iterator[str]:
    """Those that differ only in the names that they quote have one cause."""
    causes: dict[tuple[bool, str], list[Problem]] = {}
    for outcome in outcomes:
        for problem in dict.fromkeys(outcome.problems):
            cause = re.sub(r"'[^']*'|`[^`]*`|\d+", "", problem.message.partition("\n")[0])
            causes.setdefault((bool(outcome.branches), cause), []).append(problem)
    for (has_run, _), problems in sorted(causes.items(), key=lambda pair: (pair[0][0], -len(pair[1]))):
        badge = style("INCOMPLETE" if has_run else "SKIPPED", fg="yellow", bold=True)
        first, *others = problems
        lines = [
            f"{badge} {style(str(first.position), fg='cyan')}: {printable(first.message.splitlines()[0])}"
        ]
        lines += [f"  {printable(line)}" for line in first.message.splitlines()[1:]]
        alike = [f"  and {each.position}" for each in others]
        yield "\n".join(lines + _first(alike, None if verbose else _MOST_NAMED))


def _first(lines: list[str], most: int | None) -> list[str]:
    if most is None or len(lines) <= most + 1:
        return lines
    return [*lines[:most], style(f"  and {len(lines) - most:,} more, which --verbose lists", dim=True)]


def _few(names: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = len(distinct) - _MOST_NAMED
    return ", ".join(distinct[:_MOST_NAMED]) + f" and {more:,} more" * (more > 0)
