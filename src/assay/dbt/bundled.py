"""Our dbt package, which is inside the wheel, or beside the source in a checkout."""

import re
from collections.abc import Iterable
from pathlib import Path

_IN_WHEEL = Path(__file__).parents[1] / "dbt_package"
PACKAGE = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[3] / "packages" / "assay"
_MACRO = re.compile(r"{%-? *macro +(?:[a-z]+__)?(\w+)\(.*?{%-? *endmacro *-?%}", re.DOTALL)


def macros_for(names: Iterable[str]) -> str:
    """These macros and all that they may call. dbt takes most of a second to parse the whole package."""
    defined: dict[str, str] = {}
    for file in sorted((PACKAGE / "macros").rglob("*.sql")):
        for found in _MACRO.finditer(file.read_text("utf-8")):
            defined[found[1]] = f"{defined.get(found[1], '')}{found[0]}\n"
    wanted = list(dict.fromkeys(names))
    for name in wanted:  # it grows meanwhile
        called = re.findall(r"(?:assay\.(?:[a-z]+__)?|dispatch\(')(\w+)", defined[name])
        wanted += sorted((defined.keys() & called) - set(wanted))
    return "".join(defined[name] for name in wanted)
