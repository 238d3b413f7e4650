"""What a rule is given."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

from assay.lint.layers import Layer, layer_of
from assay.lint.presets import PRESETS
from assay.project.data_tests import DataTest, data_tests, tests_by_node
from assay.project.model import Node, Project
from assay.project.places import Places

Shared = TypeVar("Shared")


class Lint:
    def __init__(
        self,
        project: Project,
        preset: str,
        paths: Collection[str] | None = None,
        layers: Mapping[str, Layer] | None = None,
        handover: bool = False,
    ) -> None:
        self.project = project
        self.preset = PRESETS[preset]
        self.paths = paths  # the files that the user asked about, or None for all
        self.handover = handover  # the project is to be handed to a client
        self.layer_patterns = layers or {}
        self.places = Places(project)
        self._layers: dict[str, Layer | None] = {}
        self._shared: dict[Callable[..., Any], Any] = {}

    def every(self, resource_type: str) -> Sequence[Node]:
        """The root project's enabled nodes of a type, whether asked about or not."""
        return self._by_type.get(resource_type, ())

    def asked(self, resource_type: str) -> list[Node]:
        return [node for node in self.every(resource_type) if self.is_asked(node)]

    def is_asked(self, node: Node) -> bool:
        return self.paths is None or any(path in self.paths for path in self.project.files_of(node))

    @cached_property
    def models(self) -> Sequence[Node]:
        """Each version is listed."""
        return self.asked("model")

    @cached_property
    def latest_models(self) -> Sequence[Node]:
        """For checks of names and YAML entries, in which a versioned model is one model."""
        return [node for node in self.models if node.version == node.latest_version]

    @cached_property
    def sources(self) -> Sequence[Node]:
        """Source tables."""
        return self.asked("source")

    @cached_property
    def yaml_files(self) -> Sequence[str]:
        files = self.project.packages[self.project.name].files
        return [
            file.path for file in files if file.is_yaml and (self.paths is None or file.path in self.paths)
        ]

    def layer(self, node: Node) -> Layer | None:
        """None for a model that nothing places, and for any other node."""
        if node.unique_id not in self._layers:
            is_own = node.resource_type == "model" and node.package == self.project.name
            self._layers[node.unique_id] = (
                layer_of(node, self.preset, self.layer_patterns) if is_own else None
            )
        return self._layers[node.unique_id]

    def parents(self, node: Node) -> list[Node]:
        return [self.project.nodes[key] for key in node.parents]

    def children(self, node: Node) -> list[Node]:
        """Models, snapshots, analyses and singular tests, but no generic tests."""
        return [self.project.nodes[key] for key in self.project.children[node.unique_id]]

    def tests_of(self, node: Node) -> Sequence[DataTest]:
        """The generic tests that it declares, and the singular tests that read it."""
        return self._tests_by_node.get(node.unique_id, ())

    @cached_property
    def tests(self) -> Sequence[DataTest]:
        """Every enabled data test."""
        return data_tests(self.project)

    @cached_property
    def exposures(self) -> Sequence[Mapping[str, Any]]:
        """As the manifest has them."""
        listed = self.project.load_rest()["exposures"].values()
        return [exposure for exposure in listed if exposure["package_name"] == self.project.name]

    def shared(self, make: Callable[[Lint], Shared]) -> Shared:
        """What `make` gives, worked out once for all rules."""
        if make not in self._shared:
            self._shared[make] = make(self)
        made: Shared = self._shared[make]
        return made

    @cached_property
    def _by_type(self) -> Mapping[str, list[Node]]:
        by_type: dict[str, list[Node]] = {}
        for node in self.project.nodes.values():
            if node.package == self.project.name:
                by_type.setdefault(node.resource_type, []).append(node)
        return by_type

    @cached_property
    def _tests_by_node(self) -> Mapping[str, list[DataTest]]:
        return tests_by_node(self.tests)
