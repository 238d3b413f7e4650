"""Prints test results for a program."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from assay.cli.output.data import rows_as_data
from assay.cli.output.github import annotation
from assay.cli.output.places import place_keys
from assay.cli.output.test_results import table_of
from assay.engine.base import ResultSet
from assay.unit.case import Listing
from assay.unit.result import Difference, Result, Status

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_NOT_IN_XML = "[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]"  # slow to compile


def full_message(result: Result) -> str:
    return click.unstyle("\n".join([result.message, *table_of(result), *result.warnings]).strip())


def as_data(results: Sequence[Result]) -> list[dict[str, object]]:
    return [
        {
            "name": result.test.name,
            "model": result.test.model,
            "status": result.status.value,
            **place_keys(result.position),
            "message": full_message(result),
            "test_path": result.test.position.path,
            "test_line": result.test.position.line,
            **({"sql": result.sql} if result.sql else {}),
            **(_both_sides(result.difference) if result.difference else {}),
        }
        for result in results
    ]


def _both_sides(difference: Difference) -> dict[str, object]:
    sides = {"expected": difference.expected.rows, "actual": difference.actual}
    return {key: rows_as_data(ResultSet(difference.expected.columns, rows)) for key, rows in sides.items()}


def disabled_as_data(tests: Sequence[Listing]) -> list[dict[str, object]]:
    return [
        {"name": test.name, "model": test.model, **place_keys(test.position), "message": test.why_disabled}
        for test in tests
    ]


def as_junit(results: Sequence[Result], suite_name: str, seconds: float, disabled: Sequence[Listing]) -> str:
    from xml.etree import ElementTree

    counts = Counter(result.status for result in results)
    totals = {
        "tests": str(len(results) + len(disabled)),
        "failures": str(counts[Status.FAIL]),
        # An unsupported test is no `skipped`, which CI services show as green.
        "errors": str(counts[Status.ERROR] + counts[Status.UNSUPPORTED]),
        "skipped": str(len(disabled)),
        "time": f"{seconds:.3f}",
    }
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals, name=suite_name)

    def add_case(test: Listing, took: float) -> Element:
        case = ElementTree.SubElement(suite, "testcase", classname=test.model, name=test.name)
        case.attrib.update(file=test.position.path, line=str(test.position.line), time=f"{took:.3f}")
        return case

    for result in results:
        case = add_case(result.test, result.seconds)
        if result.status is not Status.PASS:
            tag = "failure" if result.status is Status.FAIL else "error"
            problem = ElementTree.SubElement(case, tag, type=result.status.value, message=result.message)
            problem.text = f"{result.position}: {full_message(result)}"
        if result.sql:
            ElementTree.SubElement(case, "system-out").text = result.sql
    for test in disabled:
        ElementTree.SubElement(add_case(test, 0), "skipped", message=test.why_disabled)
    return as_xml(root)


def as_xml(root: Element) -> str:
    from xml.etree import ElementTree

    ElementTree.indent(root)
    document = re.sub(_NOT_IN_XML, lambda found: ascii(found[0])[1:-1], ElementTree.tostring(root, "unicode"))
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + document.encode("ascii", "xmlcharrefreplace").decode()


def as_github(results: Sequence[Result], root: Path) -> list[str]:
    return [
        annotation(
            "warning" if result.status is Status.PASS else "error",
            root,
            result.position,
            f"{result.status.value}: {result.test.name}",
            full_message(result),
        )
        for result in results
        if result.status is not Status.PASS or result.warnings
    ]
