"""Prints lint findings."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from urllib.parse import quote

from assay import __version__
from assay.cli.output.github import annotation, repository_path
from assay.cli.output.places import place_keys
from assay.cli.output.terminal import style
from assay.core.english import count_of
from assay.lint.registry import all_rules
from assay.lint.run import NOT_CHECKED, LintRun, Reported

_BAD_SUPPRESSION = (
    "An `assay: ignore` comment names no known rule, or lacks a required reason.\n\n"
    "Write it as `-- assay: ignore rule-name: the reason`."
)
_COLOURS = {"error": "red", "warning": "yellow"}


def render(run: LintRun, output_format: str) -> str:
    if output_format == "json":
        unchecked = {"unchecked": sorted(run.unchecked)} if run.unchecked else {}
        return json.dumps({"findings": [_as_json(each) for each in run.findings], **unchecked})
    if output_format == "sarif":
        return json.dumps(_as_sarif(run))
    root = run.project.root
    lines = [
        annotation(each.severity, root, each.finding.position, each.rule, each.finding.message)
        if output_format == "github"
        else line_of(each)
        for each in run.findings
    ]
    return "\n".join([*lines, *[""] * bool(lines), *_summary(run)])


def line_of(reported: Reported) -> str:
    position = reported.finding.position
    place = style(f"{position.path}:{position.line or 1}", fg="cyan")
    rule = style(f"{reported.severity} {reported.rule}", fg=_COLOURS[reported.severity])
    return f"{place}: {rule}: {reported.finding.message}"


def _summary(run: LintRun) -> list[str]:
    counts = Counter(each.severity for each in run.findings)
    found = ", ".join(
        style(count_of(counts[name], name), fg=colour, bold=True)
        for name, colour in _COLOURS.items()
        if counts[name]
    )
    old = f" The baseline holds {len(run.in_baseline):,} more." if run.in_baseline else ""
    preset = f"the preset {run.preset}" if run.preset else "no preset"
    lines = [f"{found or style('No findings', fg='green', bold=True)} with {preset}.{old}"]
    if run.unchecked:
        lines.append(
            f"assay could not fully check {count_of(len(run.unchecked), 'model')} without the warehouse. "
            f"For details, run `assay lint --rule {NOT_CHECKED}`."
        )
    if run.best_preset:
        lines += [
            f"assay looked only for likely mistakes. The preset {run.best_preset} fits this project best.",
            f"To check its conventions too, run `assay lint --preset {run.best_preset}`.",
        ]
    if run.shares:
        shares = (f"{int(share * 100)}% are {what}" for what, share in run.shares.items())
        lines.append(f"Of the models, {' and '.join(shares)}.")
    fixes = Counter(each.finding.fix.is_safe for each in run.findings if each.finding.fix)
    offers = [
        f"{fixes[is_safe]:,} with {option}"
        for is_safe, option in ((True, "--fix"), (False, "--unsafe-fixes"))
        if fixes[is_safe]
    ]
    return lines + [f"assay can fix {' and '.join(offers)}; add --diff to look first."] * bool(offers)


def _as_json(reported: Reported) -> dict[str, object]:
    finding = reported.finding
    return {
        "rule": reported.rule,
        "severity": reported.severity,
        **place_keys(finding.position),
        "message": finding.message,
        "fix": finding.fix and ("safe" if finding.fix.is_safe else "unsafe"),
    }


def _as_sarif(run: LintRun) -> dict[str, object]:
    def result(reported: Reported) -> dict[str, object]:
        position = reported.finding.position
        place = {
            "artifactLocation": {"uri": quote(repository_path(run.project.root, position.path))},
            "region": {"startLine": position.line or 1}
            | ({"startColumn": position.column} if position.column else {}),
        }
        message = {"text": reported.finding.message}
        return {
            "ruleId": reported.rule,
            "level": reported.severity,
            "message": message,
            "locations": [{"physicalLocation": place}],
        }

    driver = {"name": "assay", "version": __version__, "rules": _described(run.findings)}
    return {
        "version": "2.1.0",
        "runs": [
            {
                "tool": {"driver": driver},
                "columnKind": "unicodeCodePoints",
                "results": [*map(result, run.findings)],
            }
        ],
    }


def _described(findings: Sequence[Reported]) -> list[dict[str, object]]:
    names = sorted({each.rule for each in findings})
    docs = {name: all_rules()[name].doc if name in all_rules() else _BAD_SUPPRESSION for name in names}
    return [
        {
            "id": name,
            "shortDescription": {"text": doc.partition("\n")[0]},
            "fullDescription": {"text": doc},
            "help": {"text": doc},
        }
        for name, doc in docs.items()
    ]
