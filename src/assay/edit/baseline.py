"""The findings that a project had when it adopted assay. `lint`, `dry-run` and `diff` share one file."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable
from typing import Literal, TypeAlias

from assay.core.errors import AssayError, Position
from assay.edit.changes import Change, Create, Replace
from assay.workspace.base import Workspace

BASELINE_FILE = "assay-baseline.json"
DRY_RUN_PREFIX, DIFF_PREFIX = "dry-run:", "diff:"  # of a rule. Any other rule is lint's.
_VERSION = 1
_FIELDS = ("path", "rule", "message")
_RULE = re.compile(r'"rule"\s*:\s*"([^"]*)')

Command: TypeAlias = Literal["lint", "dry-run", "diff"]
# A path, a rule and a message. With no line in it, an edit above a finding does not make it new.
Key: TypeAlias = tuple[str, str, str]


class _Damaged(AssayError):
    pass


def read_baseline(workspace: Workspace, command: Command) -> Counter[Key]:
    return Counter(key for key in _stored(workspace, command) if _owner(key[1]) == command)


def new_keys(found: Iterable[Key], baseline: Counter[Key]) -> set[Key]:
    """Where a file has more of one finding than it had, all are new: nothing says which was added."""
    return set(Counter(found) - baseline)


def baseline_change(
    workspace: Workspace, command: Command, keys: Iterable[Key], rules_off: Collection[str] = ()
) -> Change:
    """Replaces that command's findings, but for the rules that did not run.

    One finding a line, sorted, so that branches merge.
    """
    old_text = workspace.read_text(BASELINE_FILE) if workspace.is_file(BASELINE_FILE) else None
    try:
        kept = [
            key for key in _stored(workspace, command) if _owner(key[1]) != command or key[1] in rules_off
        ]
    except _Damaged:
        if any(_owner(rule) != command for rule in _RULE.findall(old_text or "")):
            raise  # the other command's findings would be lost
        kept = []
    lines = (
        json.dumps(dict(zip(_FIELDS, key, strict=True)), ensure_ascii=False) for key in sorted([*kept, *keys])
    )
    text = f'{{"version": {_VERSION}, "findings": [\n' + ",\n".join(lines) + "\n]}\n"
    return Create(BASELINE_FILE, text) if old_text is None else Replace(BASELINE_FILE, 0, len(old_text), text)


def _owner(rule: str) -> Command:
    if rule.startswith(DIFF_PREFIX):
        return "diff"
    return "dry-run" if rule.startswith(DRY_RUN_PREFIX) else "lint"


def _stored(workspace: Workspace, command: Command) -> list[Key]:
    if not workspace.is_file(BASELINE_FILE):
        return []
    line = None
    try:
        stored = json.loads(workspace.read_text(BASELINE_FILE))
        if stored["version"] > _VERSION:
            raise AssayError("A newer assay wrote this baseline. Upgrade assay.", Position(BASELINE_FILE))
        keys = [(each["path"], each["rule"], each["message"]) for each in stored["findings"]]
        if all(isinstance(part, str) for key in keys for part in key):
            return keys
    except (ValueError, KeyError, TypeError) as error:
        line = getattr(error, "lineno", None)
    remedy = f"Restore it from version control, or delete it and run `assay {command} --write-baseline`."
    raise _Damaged(f"The baseline is damaged. {remedy}", Position(BASELINE_FILE, line))
