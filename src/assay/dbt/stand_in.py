"""The profile of dummies under which dbt parses. It holds no secret, and can log in nowhere."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path

from assay.core.errors import AssayError
from assay.dbt.profile import Target
from assay.dbt.program import quoted_output

_REFUSAL = re.compile(r'Credentials in profile ".*", target ".*" invalid:(?!.*Could not find adapter)', re.S)
_REQUIRED_KEY = re.compile(r"""'(\w+)' is a required property|Field "(\w+)" of type .* is missing""")
_NOT_OF_TYPE = re.compile(r"'assay' is not of type '(\w+)'")
_DUMMIES: Mapping[str, object] = {"integer": 1, "number": 1, "boolean": False, "object": {}, "array": []}


class StandInProfile:
    def __init__(self, target: Target) -> None:
        self._target = target
        self._profiles = target.scratch_profiles()
        self._output = self._profiles[target.profile_name]["outputs"][target.name]
        self._dropped_database = False

    def write(self, folder: Path, env: Mapping[str, str]) -> Mapping[str, str]:
        """Gives the environment in which dbt accepts it."""
        (folder / "profiles.yml").write_text(json.dumps(self._profiles), encoding="utf-8")
        if not (drivers := self._target.warehouse.dummy_drivers):
            return env
        (modules := folder / "drivers").mkdir(exist_ok=True)
        for name in drivers:
            (modules / f"{name}.py").touch()
        return {**env, "PYTHONPATH": os.pathsep.join(filter(None, (str(modules), env.get("PYTHONPATH"))))}

    def adapt_to(self, output: str) -> bool:
        """Follows the rules of an adapter that assay does not know. False if dbt did not refuse it."""
        if not (refusal := _REFUSAL.search(output)):
            return False
        reason, before = output[refusal.end() :].strip(), dict(self._output)
        if required := _REQUIRED_KEY.search(reason):
            key = required[1] or required[2]
            if key != "database" or not self._dropped_database:
                self._output.setdefault(key, "assay")
        elif (wrong := _NOT_OF_TYPE.search(reason)) and wrong[1] in _DUMMIES:
            if self._output[last := next(reversed(self._output))] == "assay":
                self._output[last] = _DUMMIES[wrong[1]]
        elif "database" in reason and "schema" in reason:
            self._dropped_database = True
            self._output.pop("database", None)
        if self._output == before:
            raise AssayError(
                f"dbt-{self._target.adapter} refuses the dummy profile that assay parses with. The fault is "
                "assay's, not your project's: please report it. Until it is fixed, run `dbt parse` "
                f"yourself and pass --manifest target/manifest.json.\n\n{quoted_output(reason)}"
            )
        return True
