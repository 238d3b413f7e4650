"""The scratch project in which macros are called. It has none of the user's models or hooks."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from assay.dbt.bundled import macros_for
from assay.workspace.cache import digest, origin, read_cached, write_cached

# What calls.sql logs.
CONNECTED = "assay:connected"
ANSWER = "assay:answer:"


@dataclass(frozen=True)
class Call:
    macro: str  # one of the bundled package starts with `assay.`. It must return what JSON can hold.
    arguments: Mapping[str, Any] = field(default_factory=dict)


def write_project(folder: Path, profile: str, calls: Mapping[int, Call], macros: str) -> None:
    project = {"name": "assay_scratch", "config-version": 2, "profile": profile, "query-comment": ""}
    # A wrong password must be tried once, and not by every call, which could lock the account.
    project["on-run-start"] = "{{ assay_log_in() }}"
    calling = Path(__file__).with_name("calls.sql").read_text("utf-8")
    files = {"dbt_project.yml": json.dumps(project), "macros/calls.sql": calling + macros}
    ours = [call.macro.removeprefix("assay.") for call in calls.values() if call.macro.startswith("assay.")]
    if ours:
        # From 1.12 on, dbt wants each installed package listed.
        files["packages.yml"] = json.dumps({"packages": [{"local": "dbt_packages/assay"}]})
        files["dbt_packages/assay/dbt_project.yml"] = "name: assay"
        files["dbt_packages/assay/macros/called.sql"] = macros_for(ours)
    for number, call in calls.items():
        arguments = ", ".join(f"{name}=fromjson({_text(value)})" for name, value in call.arguments.items())
        files[f"tests/call_{number}.sql"] = (
            f"{{% if execute %}}{{% do assay_answer({call.macro}({arguments})) %}}{{% endif %}}"
        )
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")


@contextmanager
def kept_parse(folder: Path, kept: Path, dbt: object) -> Iterator[None]:
    """Spares dbt a second of parsing macros. It is left to notice only that the calls have changed."""
    macros = [file.read_text("utf-8") for file in sorted(folder.rglob("macros/*.sql"))]
    key = digest(json.dumps([dbt, origin(kept.parent), macros]).encode()).encode()
    parse = folder / "target" / "partial_parse.msgpack"
    if (saved := read_cached(kept)) and saved.startswith(key):
        parse.parent.mkdir()
        parse.write_bytes(saved.removeprefix(key))
    yield
    with suppress(FileNotFoundError):  # dbt did not get that far
        write_cached(kept, key + parse.read_bytes())


def _text(value: Any) -> str:
    """A Jinja string that holds the value's JSON, and nothing that could be taken for a tag."""
    return "'" + re.sub(r"[\\'{}%#]", lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value)) + "'"
