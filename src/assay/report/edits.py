"""Which data tests are no longer what dbt ran. Their old pass says nothing about what they check now."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from assay.core.errors import AssayError, Unsupported
from assay.project.model import Project
from assay.render.interface import Overrides
from assay.render.no_warehouse import NoWarehouse
from assay.render.renderer import Renderer
from assay.report.artifacts import Run, RunManifest, read_manifest
from assay.report.graph import Entry, Graph, as_node, config_of
from assay.report.stored import stores_failures

CHANGED = "It has changed since the run."
NEW = "It has been added or changed since the run."
UNSURE = "It may have changed since the run: its file is newer, and the run's manifest.json is not available."
_VERDICT_CONFIGS = ("where", "severity", "warn_if", "error_if", "fail_calc", "limit")
_CALL = re.compile(r"\s*(?:{{((?:(?!}}).)*)}}|((?:env_var|ref|var|source|doc)\s*\(.+\)))\s*", re.DOTALL)
_OPENING = re.compile(r"(?:\s|--[^\n]*|/\*.*?\*/)*(?:with\b(?:\s+recursive\b)?)?", re.DOTALL | re.IGNORECASE)


class Edits:
    """Judges by the manifest of that very run, or failing that by the SQL in its results."""

    def __init__(self, project: Project, graph: Graph, run: Run, folder: Path) -> None:
        self._project, self._run = project, run
        self._manifest = read_manifest(folder, run) or read_manifest(project.target_dir, run)
        self._renderer = Renderer(project, run.command)
        self._gone = [key for key in run.results if key.startswith("test.") and key not in graph.entries]

    def of(self, test: Entry) -> str:
        """A sentence, or nothing if the test is as it was."""
        key = test["unique_id"]
        if self._manifest:
            if key not in self._manifest.tests:
                return NEW
            return CHANGED * (key in self._run.results and self._differs(test, self._manifest))
        if key not in self._run.results:
            # The id of a generic test is made from its arguments.
            generic, column = (test.get("test_metadata") or {}).get("name"), test.get("column_name") or ""
            stem = test["name"].partition("__" if not column else f"_{column}__")[0]
            start = f"test.{test['package_name']}.{stem}"
            return NEW * bool(
                generic and any(each.startswith(start) and column in each for each in self._gone)
            )
        return self._by_sql(test)

    def _differs(self, test: Entry, manifest: RunManifest) -> bool:
        ran = manifest.tests[test["unique_id"]]
        if any(config_of(ran).get(name) != config_of(test).get(name) for name in _VERDICT_CONFIGS):
            return True
        macros = self._project.macros
        if any(
            key not in macros or _squeezed(macros[key].sql) != _squeezed(manifest.macros[key]["macro_sql"])
            for key in self._own_macros(manifest.macros_of(ran))
        ):
            return True
        if node := self._project.nodes.get(test["unique_id"]):
            with suppress(AssayError):  # with --manifest, a file may be absent
                return _squeezed(self._project.read(node.path)) != _squeezed(ran.get("raw_code") or "")
        return False

    def _by_sql(self, test: Entry) -> str:
        """Only a newer file is doubted, as SQL can also differ by the clock or by the run's flags."""
        result = self._run.results[test["unique_id"]]
        if not (ran := result.sql) or not self._is_newer(test):
            return ""
        if result.status == "pass" and result.failures:
            return UNSURE  # it passed by a threshold, which is not in its SQL
        try:
            rendered = self._renderer.render(
                self._project.nodes.get(test["unique_id"]) or as_node(test),
                NoWarehouse(),
                Overrides({"should_store_failures": stores_failures(test, self._run)}),
                text=_call_of(test) if test.get("test_metadata") else None,
            )
        except AssayError:
            return UNSURE
        if _squeezed(rendered.sql) == _squeezed(ran):
            return ""
        # dbt puts ephemeral models before the test's own CTEs.
        if "__dbt__cte__" in ran and _squeezed(ran).endswith(_squeezed(_OPENING.sub("", rendered.sql, 1))):
            return ""
        return CHANGED if rendered.is_repeatable else UNSURE

    def _is_newer(self, test: Entry) -> bool:
        project = self._project
        paths = ["dbt_project.yml"]
        if package := project.packages.get(test["package_name"]):  # with --manifest, it may not be installed
            paths.append(package.path_of(test["original_file_path"]))
        called = self._own_macros((test.get("depends_on") or {}).get("macros") or ())
        paths += [project.macros[key].path or "" for key in called if key in project.macros]
        files = (project.root / path for path in paths)
        return any(
            file.is_file() and file.stat().st_mtime > self._run.started_at.timestamp() for file in files
        )

    def _own_macros(self, keys: Iterable[str]) -> list[str]:
        """Not dbt's own, which differ between its versions."""
        return [key for key in keys if key.split(".")[1] in self._project.packages]


def _call_of(test: Entry) -> str:
    generic = test["test_metadata"]
    arguments = ", ".join(f"{name}={_argument(value)}" for name, value in generic["kwargs"].items())
    macro = ".".join(filter(None, [generic.get("namespace"), f"test_{generic['name']}"]))
    return f"{{{{ {macro}({arguments}) }}}}"


def _argument(value: Any) -> str:
    """As Jinja. dbt works out an argument that is a call such as ref(), with or without braces."""
    if isinstance(value, list):
        return f"[{', '.join(map(_argument, value))}]"
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_argument(k)}: {_argument(v)}" for k, v in value.items()) + " }"
    if not isinstance(value, str):
        return repr(value)
    if call := _CALL.fullmatch(value):
        return f"({call[1] or call[2]})"
    if "{{" in value or "{%" in value:
        raise Unsupported("An argument of the test is a template.")
    return json.dumps(value, ensure_ascii=False)


def _squeezed(sql: str) -> str:
    return " ".join(sql.split())
