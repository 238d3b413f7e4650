"""Renders the values of YAML files, without the cost of importing Jinja for those that hold none."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from assay.templating import has_jinja

SECRET_PREFIX = "DBT_ENV_SECRET"


@dataclass(frozen=True)
class SettingRenderer:
    env: Mapping[str, str]
    variables: Mapping[str, Any]
    target: Mapping[str, Any] | None = None

    def __call__(self, value: Any) -> Any:
        """The value with each text in it rendered."""
        if isinstance(value, dict):
            return {key: self(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self(item) for item in value]
        if not isinstance(value, str) or not has_jinja(value):
            return value
        from assay.templating.settings import render_setting

        return render_setting(value, env=self.env, variables=self.variables, target=self.target)

    def if_set(self, value: Any) -> Any:
        """None for a value that needs a secret, or an environment variable that is not set."""
        if not isinstance(value, str) or not has_jinja(value):
            return value
        from assay.templating.settings import MissingEnvVar

        try:
            return None if SECRET_PREFIX in value else self(value)
        except MissingEnvVar:
            return None
