"""Starts dbt from its last parse if the change allows that, and afresh if not."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from assay.dbt.parse_input import ParseInput
from assay.dbt.partial.change import trusted_change
from assay.dbt.partial.outcome import is_parsed_afresh, is_sound, with_dangling_tests
from assay.dbt.partial.state import State, Untrusted, describe, read_state, write_state
from assay.workspace.cache import code_stamp, digest, origin

# Is told whether to parse partially. Gives the manifest, or None and what dbt printed.
RunDbt = Callable[[bool], tuple[bytes | None, str]]

_STATE = "dbt-state"
_MSGPACK = "partial_parse.msgpack"


class PartialParser:
    def __init__(self, inputs: ParseInput, context: object, env: Mapping[str, str], caches: Path) -> None:
        self._inputs = inputs
        self._env = env
        self._files = describe(inputs.copies)
        self._key = digest(json.dumps([context, env, code_stamp(), origin(caches)], default=repr).encode())
        self._own = caches / inputs.workspace.cache_name / _STATE
        self._of_disk = caches / _STATE

    def parse(self, run: RunDbt, target_dir: Path) -> tuple[bytes | None, str]:
        """An error always comes from a fresh parse."""
        content, output = self._parse_partially(run, target_dir), ""
        if content is None:
            content, output = run(False)
        if content is not None:
            with suppress(OSError):
                state = State(self._files, content, (target_dir / _MSGPACK).read_bytes())
                write_state(self._own, self._key, self._env, state)
        return content, output

    def _parse_partially(self, run: RunDbt, target_dir: Path) -> bytes | None:
        for file in dict.fromkeys((self._own, self._of_disk)):
            if (before := read_state(file, self._key, self._env)) is None:
                continue
            try:
                change = trusted_change(before, self._files, self._inputs)
            except Untrusted:
                continue
            target_dir.mkdir(exist_ok=True)
            (target_dir / _MSGPACK).write_bytes(change.msgpack)
            if (content := run(True)[0]) is None:
                return None
            if is_parsed_afresh(before, after := State(self._files, content, b"")):
                return content
            after = with_dangling_tests(before, after)
            return after.manifest_json if is_sound(before, after, change) else None
        return None
