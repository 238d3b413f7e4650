"""The findings that a branch is answerable for."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from assay.changes.branch import Branch
from assay.core.errors import AssayError
from assay.edit.baseline import new_keys
from assay.lint.config import read_config
from assay.lint.run import LintRun, Request, lint_project


def lint_branch(branch: Branch, request: Request) -> LintRun:
    """All the findings in changed files, and those in other files that the base does not have."""
    if not branch.files:
        return LintRun(branch.now, (), preset=read_config(branch.now, request.preset).preset)
    run = lint_project(branch.now, request)
    if branch.why_incomparable:
        return run
    elsewhere = [each for each in run.findings if each.finding.position.path not in branch.files]
    try:
        earlier = lint_project(branch.before, request).findings if elsewhere else ()
    except AssayError:  # its settings were wrong, so nothing was checked
        return run
    # A warning that has become an error is new.
    severities = {each.key: each.severity for each in elsewhere}
    known = Counter(each.key for each in earlier if severities.get(each.key) == each.severity)
    old = severities.keys() - new_keys((each.key for each in elsewhere), known)
    findings = [each for each in run.findings if each.key not in old]
    accepted = [each for each in run.in_baseline if each.finding.position.path in branch.files]
    unchecked = [path for path in run.unchecked if path in branch.files]
    return replace(
        run, findings=findings, in_baseline=accepted, shares={}, best_preset=None, unchecked=unchecked
    )
