"""Renders the texts of a YAML file: descriptions, and all other values."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any

from assay.dbt.rendering import SECRET_PREFIX, SettingRenderer
from assay.project.model import Project
from assay.reparse.properties.values import expect
from assay.reparse.store import NeedsDbt
from assay.templating import has_jinja

FindDoc = Callable[[str, str | None], tuple[str, str]]

_DOC = re.compile(r"""\{\{\s*doc\s*\(\s*(?:(['"])(\w+)\1\s*,\s*)?(['"])(\w+)\3\s*\)\s*\}\}""")
_LINE_BREAK = re.compile(r"\r\n?")


class Texts:
    def __init__(self, project: Project, find_doc: FindDoc) -> None:
        self._project, self._find_doc = project, find_doc
        declared = project.packages[project.name].config.get("vars") or {}
        scoped = declared.get(project.name)
        self._vars = {**declared, **(scoped if isinstance(scoped, dict) else {}), **project.cli_vars}
        self._env = {**project.env, **project.stand_ins}

    def value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.value(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.value(item) for item in value]
        if not isinstance(value, str):
            return value
        if not has_jinja(value):
            return _as_template(value)
        _check_names(value)
        return SettingRenderer(self._env, self._vars, self._project.target.context)(value)

    def described(self, holder: Mapping[str, Any]) -> dict[str, Any]:
        """The `description` and the `doc_blocks` of what `holder` describes."""
        text = expect(holder.get("description", ""), str)
        if not has_jinja(text):
            return {"description": text, "doc_blocks": []}
        blocks = [self._find_doc(call[4], call[2])[0] for call in _DOC.finditer(text)]
        if not has_jinja(others := _DOC.sub(" ", text)):  # as is usual, and compiling each would be slow
            text = _DOC.sub(lambda call: self._find_doc(call[4], call[2])[1], _as_template(text))
        elif "{%" in text or "{#" in text or re.search(r"\{\{[-+\s(]*doc\b[^|]*\}\}", others):
            raise NeedsDbt("it is not plain which docs blocks a description uses")
        else:
            _check_names(text)
            text = render_text(text, self._context())
        return {"description": text, "doc_blocks": blocks}

    def _context(self) -> dict[str, Any]:
        from assay.templating.functions import read_env_var

        return {
            "doc": lambda *names: self._find_doc(names[-1], *(names[:-1] or [None]))[1],
            "var": lambda name, *default: self._vars.get(name, *default) if default else self._vars[name],
            "env_var": lambda var, default=None: read_env_var(self._env, var, default),
            "target": self._project.target.context,
        }


def render_text(text: str, context: Mapping[str, Any]) -> str:
    if not has_jinja(text):
        return text
    from jinja2 import StrictUndefined

    from assay.templating.environment import DbtEnvironment

    try:
        return DbtEnvironment(undefined=StrictUndefined).from_string(text).render(context)
    except Exception as error:  # a template can raise whatever Python can
        raise NeedsDbt(f"a description does not render: {error}") from error


def _as_template(text: str) -> str:
    """What Jinja makes of the text around its tags."""
    return _LINE_BREAK.sub("\n", text).removesuffix("\n")


def _check_names(text: str) -> None:
    """dbt knows other names in YAML than in settings, and takes an unknown one for no text."""
    names = set(re.findall(r"\{\{[-+\s(]*([A-Za-z_]\w*)", text))
    if SECRET_PREFIX in text or "{%" in text or names - {"var", "env_var", "target", "doc"}:
        raise NeedsDbt(f"only dbt can render {text!r}")
