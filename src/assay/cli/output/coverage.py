"""Prints branch coverage, for a person and for programs."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path, PurePosixPath

from assay import __version__
from assay.adequacy.coverage import ModelCoverage, totals
from assay.cli.output.github import annotation
from assay.cli.output.sheets import Sheet
from assay.cli.output.terminal import percent, printable, style
from assay.cli.output.test_formats import as_xml
from assay.core.english import count_of
from assay.core.errors import Position

_MOST_UNTESTED_LISTED = 10


def as_text(models: Sequence[ModelCoverage], *, verbose: bool) -> str:
    tested = [each for each in models if each.is_tested]
    untested = [each for each in models if not each.is_tested]
    gaps = [
        f"{style(f'{each.model.path}:{branch.line}', fg='cyan')}: {printable(branch.message)}"
        + (style(f" ({branch.name})", dim=True) if branch.name else "")
        for each in (models if verbose else tested)
        for branch in each.branches
        if not branch.is_covered
    ]
    if verbose:
        gaps += [
            style(f"{each.model.path}:{branch.line}: {why}: {printable(branch.missing)}", dim=True)
            for each in models
            for why, branches in (("cannot be reached", each.unreachable), ("accepted", each.accepted))
            for branch in branches
        ]
    shown = sorted(
        [*tested, *untested[: None if verbose else _MOST_UNTESTED_LISTED]], key=lambda e: e.model.path
    )
    rows = [
        [
            e.model.label,
            len(e.branches),
            e.covered,
            percent(e.covered, len(e.branches)),
            "no test" * (not e.is_tested),
        ]
        for e in shown
    ]
    table = [Sheet(["model", "branches", "covered", "", ""], rows, cuts=False).as_text()] if rows else []
    if left_out := len(models) - len(shown):
        table[-1] += f"\nand {count_of(left_out, 'more model')} with no test; --verbose lists all"
    return "\n\n".join(filter(None, ["\n".join(gaps), *table, summary(models)]))


def summary(models: Sequence[ModelCoverage]) -> str:
    covered, total = totals(models)
    share = style(percent(covered, total), bold=True, fg="green" if covered == total else "yellow")
    counts = {
        "unreachable": sum(len(each.unreachable) for each in models),
        "accepted": sum(len(each.accepted) for each in models),
    }
    left_out = " and ".join(f"{count:,} {why}" for why, count in counts.items() if count)
    return f"Branch coverage: {share} ({covered:,} of {total:,})" + (left_out and f", without {left_out}")


def as_data(models: Sequence[ModelCoverage]) -> list[dict[str, object]]:
    return [
        {
            "model": each.model.label,
            "path": each.model.path,
            "line": branch.line,
            "covered": branch.is_covered,
        }
        | {"kind": branch.kind, "message": "" if branch.is_covered else branch.message, "id": branch.name}
        for each in models
        for branch in each.branches
    ]


def as_github(models: Sequence[ModelCoverage], root: Path) -> Iterator[str]:
    for each in models:
        if not each.is_tested:
            message = f"No test runs {each.model.label}."
            yield annotation("notice", root, Position(each.model.path, 1), "Not covered", message)
        for branch in each.branches if each.is_tested else ():
            if not branch.is_covered:
                position, message = (
                    Position(each.model.path, branch.line),
                    f"{branch.message} ({branch.name})",
                )
                yield annotation("notice", root, position, "Not covered", message)


def as_cobertura(models: Sequence[ModelCoverage], root: Path) -> str:
    """Its lines are those with branches. One is hit if any of its branches is."""
    from xml.etree.ElementTree import Element, SubElement

    def lines_of(each: ModelCoverage) -> dict[int, list[bool]]:
        grouped = groupby(each.branches, key=lambda branch: branch.line)
        return {line: [branch.is_covered for branch in branches] for line, branches in grouped}

    def counts(group: Sequence[ModelCoverage]) -> dict[str, tuple[int, int]]:
        lines = [any(flags) for each in group for flags in lines_of(each).values()]
        return {"line": (sum(lines), len(lines)), "branch": totals(group)}

    def rates(group: Sequence[ModelCoverage]) -> dict[str, str]:
        shares = {
            f"{name}-rate": f"{part / whole if whole else 1:.4f}"
            for name, (part, whole) in counts(group).items()
        }
        return shares | {"complexity": "0"}

    top = Element(
        "coverage", rates(models), version=f"assay {__version__}", timestamp=str(int(time.time() * 1000))
    )
    for name, (part, whole) in zip(("lines", "branches"), counts(models).values(), strict=True):
        top.attrib |= {f"{name}-covered": str(part), f"{name}-valid": str(whole)}
    SubElement(SubElement(top, "sources"), "source").text = str(root)
    packages = SubElement(top, "packages")
    folders: dict[str, list[ModelCoverage]] = {}
    for each in models:
        folders.setdefault(".".join(PurePosixPath(each.model.path).parent.parts), []).append(each)
    for folder, group in folders.items():
        classes = SubElement(SubElement(packages, "package", rates(group), name=folder), "classes")
        for each in group:
            file = SubElement(
                classes, "class", rates([each]), name=each.model.label, filename=each.model.path
            )
            SubElement(file, "methods")
            listed = SubElement(file, "lines")
            for line, flags in lines_of(each).items():
                share = {
                    "condition-coverage": f"{100 * sum(flags) // len(flags)}% ({sum(flags)}/{len(flags)})"
                }
                SubElement(listed, "line", share, number=str(line), hits=str(int(any(flags))), branch="true")
    return as_xml(top)
