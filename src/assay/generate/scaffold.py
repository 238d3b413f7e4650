"""The files of a new project, from the folders of templates/ and a copy of the dbt package."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import jinja2

from assay.dbt.bundled import PACKAGE
from assay.edit.changes import Create
from assay.lint.presets import PRESETS
from assay.warehouses import warehouse_for

_TEMPLATES = Path(__file__).parent / "templates"
_PACKAGE_COPY = "local_packages/assay"
# The usual tags are left for dbt, Ansible and GitHub.
_JINJA = jinja2.Environment(
    "[%", "%]", "[=", "=]", "[#", "#]",
    trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined,
)  # fmt: skip


@dataclass(frozen=True)
class Scaffold:
    name: str  # letters, digits and underscores, so that it needs no escaping in any file
    preset: str
    adapter: str

    def project_files(self) -> list[Create]:
        return [*self._rendered(PRESETS[self.preset].scaffold), *_package_files()]

    def deployment_files(self, deployments: Iterable[str]) -> list[Create]:
        return list(self._rendered(dict.fromkeys(deployments)))

    def _rendered(self, folders: Iterable[str]) -> Iterator[Create]:
        warehouse = warehouse_for(self.adapter)
        values = {**asdict(self), **warehouse.starter_types, "warehouse": warehouse}
        for folder in folders:
            for path, source in _read_all(_TEMPLATES / folder, "*.tmpl"):
                # A real dotfile here would be obeyed by git and the wheel's builder.
                parts = path.removesuffix(".tmpl").split("/")
                target = "/".join(f".{part[4:]}" if part.startswith("dot_") else part for part in parts)
                text = _JINJA.from_string(source).render(values)
                yield Create(target, text, is_executable=text.startswith("#!"))


def _package_files() -> Iterator[Create]:
    yield Create(f"{_PACKAGE_COPY}/dbt_project.yml", (PACKAGE / "dbt_project.yml").read_text("utf-8"))
    for folder in ("macros", "skills"):
        for path, text in _read_all(PACKAGE / folder, "*.*"):
            yield Create(f"{_PACKAGE_COPY}/{folder}/{path}", text)


def _read_all(folder: Path, pattern: str) -> Iterator[tuple[str, str]]:
    for file in sorted(folder.rglob(pattern)):
        yield file.relative_to(folder).as_posix(), file.read_text("utf-8")
