"""The environment variables, as dbt finds them."""

from __future__ import annotations

import os
from collections import UserDict

_IGNORES_CASE = os.name == "nt"


class Environment(UserDict[str, str]):
    """On Windows, Python lists every name in capitals, and env_var('region') must still find REGION."""

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self._spelt(name) in self.data

    def __getitem__(self, name: str) -> str:
        return self.data[self._spelt(name)]

    def _spelt(self, name: str) -> str:
        return name.upper() if _IGNORES_CASE and name not in self.data else name
