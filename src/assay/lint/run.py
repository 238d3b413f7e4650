"""Runs the rules on a project."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from assay.edit.baseline import Key, new_keys, read_baseline
from assay.lint.config import LintConfig, read_config
from assay.lint.context import Lint
from assay.lint.facts.descriptions import is_blank
from assay.lint.fit import best_preset
from assay.lint.registry import all_rules, rule_named
from assay.lint.rule import Finding, Rule
from assay.lint.suppression import Suppressions
from assay.project.model import Project

BAD_SUPPRESSION = "bad-suppression"
NOT_CHECKED = "sql-not-checked"


@dataclass(frozen=True)
class Reported:
    rule: str
    severity: str  # "error" or "warning"
    finding: Finding

    @property
    def key(self) -> Key:
        return (self.finding.position.path, self.rule, self.finding.message)


@dataclass(frozen=True)
class LintRun:
    project: Project
    findings: Sequence[Reported]
    in_baseline: Sequence[Reported] = ()
    preset: str | None = None
    shares: Mapping[str, float] = field(default_factory=dict)  # of the models: "tested" and "described"
    best_preset: str | None = None  # for a project that has not chosen
    rules_off: Collection[str] = ()
    unchecked: Collection[str] = ()  # the files of models that need the warehouse, where that is no finding


@dataclass(frozen=True)
class Request:
    preset: str | None = None
    paths: Collection[str] | None = None  # files, relative to the project
    rules: Sequence[str] = ()  # only these, on or off in the preset
    uses_baseline: bool = True


def lint_project(project: Project, request: Request) -> LintRun:
    config = read_config(project, request.preset)
    lint = Lint(project, config.conventions, request.paths, config.layers, config.handover)
    suppressions = Suppressions(lint, config)
    chosen = [rule_named(name) for name in request.rules]
    chosen = chosen or [rule for rule in all_rules().values() if config.severity(rule) != "off"]
    found = _Findings(lint, config)
    reported = [
        Reported(rule.name, config.severity(rule).replace("off", "warning"), finding)
        for rule in chosen
        for finding in found.uncaused(rule)
        if _is_asked(lint, finding) and not suppressions.covers(rule.name, finding)
    ]
    if not request.rules:
        reported += [Reported(BAD_SUPPRESSION, "error", finding) for finding in suppressions.faults()]
    reported.sort(key=lambda each: (each.finding.position.path, each.finding.position.line or 1, each.rule))
    unchecked = set()
    if not (config.preset or request.rules or NOT_CHECKED in config.severities):  # only likely mistakes
        unchecked = {each.finding.position.path for each in reported if each.finding.needs_warehouse}
        reported = [each for each in reported if not each.finding.needs_warehouse]
    is_whole = not request.rules and request.paths is None and bool(lint.models)
    run = LintRun(
        project,
        reported,
        preset=config.preset,
        shares=_shares(lint) if is_whole and config.preset else {},
        best_preset=best_preset(lint) if is_whole and config.is_undecided else None,
        rules_off=all_rules().keys() - {rule.name for rule in chosen},
        unchecked=unchecked,
    )
    return _less_baseline(run, read_baseline(project.workspace, "lint")) if request.uses_baseline else run


def _shares(lint: Lint) -> dict[str, float]:
    """dbt-project-evaluator's two measures of coverage."""
    models = lint.latest_models
    if not lint.preset.reports_shares or not models:
        return {}
    described = sum(not is_blank(model.entry.get("description")) for model in models)
    return {
        "tested": sum(bool(lint.tests_of(model)) for model in models) / len(models),
        "described": described / len(models),
    }


class _Findings:
    def __init__(self, lint: Lint, config: LintConfig) -> None:
        self._lint, self._config = lint, config
        self._by_rule: dict[str, list[Finding]] = {}

    def uncaused(self, rule: Rule) -> list[Finding]:
        """Those that are not merely the consequence of another rule's finding."""
        own = self._of(rule)
        causes = (
            other
            for other in map(rule_named, rule.unless if own else ())
            if self._config.severity(other) != "off"
        )
        explained = {_subject(finding) for other in causes for finding in self._of(other)} - {None}
        return [finding for finding in own if _subject(finding) not in explained]

    def _of(self, rule: Rule) -> list[Finding]:
        if rule.name not in self._by_rule:
            findings = rule.check(self._lint, **self._config.options_of(rule))
            distinct = {(finding.position, finding.message): finding for finding in findings}
            self._by_rule[rule.name] = list(distinct.values())
        return self._by_rule[rule.name]


def _subject(finding: Finding) -> tuple[str, str | None, str] | None:
    """The versions of a model are one subject."""
    node = finding.subject
    return (node.resource_type, node.source_name, node.name) if node else None


def _is_asked(lint: Lint, finding: Finding) -> bool:
    if lint.paths is None or finding.position.path in lint.paths:
        return True
    return finding.subject is not None and lint.is_asked(finding.subject)


def _less_baseline(run: LintRun, baseline: Counter[Key]) -> LintRun:
    known = Counter(map(_identity, baseline.elements()))
    added = new_keys((_identity(each.key) for each in run.findings), known)
    old = [each for each in run.findings if _identity(each.key) not in added]
    new = [each for each in run.findings if _identity(each.key) in added]
    return replace(run, findings=new, in_baseline=old)


def _identity(key: Key) -> Key:
    path, name, message = key
    rule = all_rules().get(name)
    return (path, name, message.partition(". ")[0]) if rule and rule.remedy_varies else key
