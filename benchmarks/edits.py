"""The edits that are timed. Each saves a text that no earlier run has seen, and says what must come of it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import yaml
from generated_project import LAYERS, GeneratedProject, write, write_yaml
from join_model import AMOUNT_CAP


@dataclass(frozen=True)
class Saved:
    model: str
    selector: str
    passes: bool = True  # whether all of the model's tests must pass, or none
    marker: str = ""  # for an edit that changes no verdict: a text that the project must now hold


class Editor:
    """Gives the project's middle model a Jinja list, a macro call and a YAML entry, and edits them."""

    def __init__(self, project: GeneratedProject) -> None:
        self.project, self._file = project, project.middle_model
        self._sql, self._serial = self._file.read_text(), 0
        self._tests = yaml.safe_load(self._file.with_suffix(".yml").read_text())["unit_tests"]
        self._parts = {"config": "", "ref": "", "listed": f"{AMOUNT_CAP}", "plain": f"{AMOUNT_CAP}"}
        self._entry: dict[str, Any] = {"name": self._file.stem, "columns": [{"name": "id"}]}
        self._yaml = {"models": [self._entry], "unit_tests": self._tests}
        self._saved = Saved(self._file.stem, self._file.stem)
        self.macro(breaks=False)
        self._save_sql(breaks=False)
        self._save_yaml()

    def plain_sql(self, breaks: bool) -> Saved:
        """Plain SQL"""
        return self._save_sql(breaks, plain=self._cap(breaks))

    def jinja_list(self, breaks: bool) -> Saved:
        """A list in the model's Jinja"""
        return self._save_sql(breaks, listed=self._cap(breaks))

    def ref(self, breaks: bool) -> Saved:
        """A ref added or removed"""
        unmocked = f", (select max(amount) from {{{{ ref('{LAYERS[0]}_000') }}}})"
        return self._save_sql(breaks, ref=f"{{% set serial = {self._next()} %}}{unmocked * breaks}")

    def macro(self, breaks: bool) -> Saved:
        """A macro's body"""
        text = f"{{% macro amount_cap() %}}{self._cap(breaks)}{{% endmacro %}}\n"
        write(self.project.folder / "macros" / "amount_cap.sql", text)
        return replace(self._saved, passes=not breaks)

    def description(self, breaks: bool) -> Saved:
        """A description in YAML"""
        self._entry["description"] = marker = f"described_{self._next()}"
        return replace(self._save_yaml(), marker=marker)

    def column(self, breaks: bool) -> Saved:
        """A column in YAML"""
        marker = f"column_{self._next()}"
        self._entry["columns"][1:] = [{"name": marker}]
        return replace(self._save_yaml(), marker=marker)

    def data_test(self, breaks: bool) -> Saved:
        """A data test in YAML"""
        marker = f"id_is_set_{self._next()}"
        self._entry["columns"][0]["data_tests"] = [{"not_null": {"name": marker}}]
        return replace(self._save_yaml(), marker=marker)

    def unit_test(self, breaks: bool) -> Saved:
        """A unit test in YAML"""
        self._yaml["unit_tests"] = self._changed_tests(self._file.stem, breaks)
        return replace(self._save_yaml(), passes=not breaks)

    def new_model(self, breaks: bool) -> Saved:
        """A new model"""
        file = self._file.with_stem(f"added_{self._next()}")
        write(file, self._sql)
        write_yaml(file.with_suffix(".yml"), {"unit_tests": self._changed_tests(file.stem, breaks)})
        return Saved(file.stem, file.stem, passes=not breaks)

    def config(self, breaks: bool) -> Saved:
        """Changed config"""
        tag, kind = f"tag_{self._next()}", "view" if breaks else "table"
        call = f"{{{{ config(materialized='{kind}', tags=['{tag}']) }}}}\n"
        return replace(self._save_sql(breaks=False, config=call), selector=f"tag:{tag}")

    def _next(self) -> int:
        self._serial += 1
        return self._serial

    def _cap(self, breaks: bool) -> str:
        """No row is below a negative cap, and every test expects some."""
        return str(-self._next() if breaks else AMOUNT_CAP + self._next())

    def _changed_tests(self, model: str, breaks: bool) -> list[dict[str, Any]]:
        return [
            test
            | {"name": f"{model}_case_{number}", "model": model, "description": f"Edit {self._next()}"}
            | {"expect": {"rows": test["expect"]["rows"] + [{**test["expect"]["rows"][0]}] * breaks}}
            for number, test in enumerate(self._tests)
        ]

    def _save_sql(self, breaks: bool, **changed: str) -> Saved:
        parts = self._parts = self._parts | changed
        head = f"{parts['config']}{{% set caps = [{AMOUNT_CAP}, {parts['listed']}] %}}\n"
        caps = f"< least({parts['plain']}, {{{{ caps | min }}}}, {{{{ amount_cap() }}}}{parts['ref']})"
        write(self._file, head + self._sql.replace(f"< {AMOUNT_CAP}", caps))
        return replace(self._saved, passes=not breaks)

    def _save_yaml(self) -> Saved:
        write_yaml(self._file.with_suffix(".yml"), self._yaml)
        return self._saved


# Where an edit can change the verdict, `breaks` makes the tests fail, and the next call mends them.
Edit = Callable[[Editor, bool], Saved]
USUAL: list[Edit] = [
    Editor.plain_sql,
    Editor.jinja_list,
    Editor.ref,
    Editor.macro,
    Editor.description,
    Editor.column,
    Editor.data_test,
    Editor.unit_test,
]
STRUCTURAL: list[Edit] = [Editor.new_model, Editor.config]
