"""Refuses a node whose hooks may change the rows of its table."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from assay.core.errors import Position, Unsupported

_CHANGES_ROWS = re.compile(r"\b(delete|update|insert|merge|truncate)\b|{{(?!\s*this\b)", re.IGNORECASE)


def check_hooks(config: Mapping[str, Any], place: Position | None = None) -> None:
    for key in ("pre-hook", "post-hook"):
        if any(_CHANGES_ROWS.search(hook["sql"]) for hook in config.get(key) or ()):
            raise Unsupported(f"assay cannot follow what '{key}' does to the table", place)
