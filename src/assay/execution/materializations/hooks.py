"""Refuses a node whose hooks may change the rows of its table."""

from __future__ import annotations

import re

from assay.core.errors import Position, Unsupported
from assay.project.model import Node

_CHANGES_ROWS = re.compile(r"\b(delete|update|insert|merge|truncate)\b|{{(?!\s*this\b)", re.IGNORECASE)


def check_hooks(node: Node) -> None:
    for key in ("pre-hook", "post-hook"):
        if any(_CHANGES_ROWS.search(hook["sql"]) for hook in node.config.get(key) or ()):
            raise Unsupported(f"assay cannot follow what '{key}' does to the table", Position(node.path))
