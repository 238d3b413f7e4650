"""Our dbt package, which is inside the wheel, or beside the source in a checkout."""

from pathlib import Path

_IN_WHEEL = Path(__file__).parents[1] / "dbt_package"
PACKAGE = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[3] / "packages" / "assay"
