"""A diff for the terminal."""

from __future__ import annotations

import shutil
import textwrap

from assay.cli.output.diff.tables import rows_of
from assay.cli.output.diff.words import Report, label, title
from assay.cli.output.terminal import printable, style
from assay.diff.result import ModelDiff, Status

_COLOURS = {Status.BROKEN: "red", Status.CHANGED: "yellow", Status.UNSUPPORTED: "magenta"}


def as_text(report: Report) -> str:
    width = shutil.get_terminal_size((110, 24)).columns
    blocks = [_block(diff, report, width - 2) for diff in report.diffs]
    colour = "red" if any(each.fails for each in report.diffs) else "green"
    summary = f"{style(printable(report.counts), fg=colour, bold=True)} ({report.seconds:.2f} s)"
    body = "\n".join(blocks).rstrip("\n")
    advice = (style(printable(each), dim=True) for each in report.advice())
    return "\n".join([*([body, ""] if body else []), *advice, summary])


def _block(diff: ModelDiff, report: Report, width: int) -> str:
    badge = style(label(diff.status).upper(), fg=_COLOURS.get(diff.status, "green"), bold=True)
    lines = [
        printable(line)
        for problem in diff.problems
        for line in f"{problem.position}: {problem.message}".split("\n")
    ]
    lines += rows_of(diff, width)
    for sentence in report.findings(diff):
        lines += textwrap.wrap(
            printable(sentence), width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
        )
    place = "" if diff.problems else "  " + style(printable(str(diff.position)), fg="cyan")
    body = "".join(f"\n  {line}".rstrip(" ") for line in lines)
    return f"{badge} {printable(title(diff))}{place}{body}" + "\n" * bool(lines)
