"""Copying the part of a workflow that made a picture, with new seeds."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field
from typing import Any

SEED_INPUTS = ("seed", "noise_seed")
REDRAWN_TYPES = ("IMAGE", "LATENT", "NOISE")
"""Only these links are followed. A node that draws a prompt at random keeps its seed, and so its prompt."""
SEED_LIMIT = 2**31
"""Some samplers take nothing larger."""


@dataclass
class Reseeding:
    """Adds copies to `builder`. Nodes that no seed affects, such as loaders, are not run again."""

    graph: Any
    """ComfyUI's `DynamicPrompt`."""
    builder: Any
    attempt: int
    salt: str
    """Stands in for a seed that comes over a link, whose value a node cannot see."""
    seeds: list[int] = field(default_factory=list)
    _copies: dict[str, Any] = field(default_factory=dict)

    def link(self, value: Any) -> Any:
        """An input's value, leading to the copy where it led to a node that a seed affects."""
        import nodes
        from comfy_execution.graph_utils import is_link

        if not is_link(value):
            return value
        source, slot = value
        node = self.graph.get_node(source)
        # A switch's "*" is any type, and some packs' subclass of str equals every other.
        if nodes.NODE_CLASS_MAPPINGS[node["class_type"]].RETURN_TYPES[slot] not in (*REDRAWN_TYPES, "*"):
            return value
        if source not in self._copies:
            self._copies[source] = self._copy(source, node)
        return value if self._copies[source] is None else self._copies[source].out(slot)

    def _copy(self, source: str, node: dict[str, Any]) -> Any:
        inputs = {
            name: self._seed(value) if name in SEED_INPUTS else self.link(value)
            for name, value in node["inputs"].items()
        }
        if inputs == node["inputs"]:
            return None
        copy = self.builder.node(node["class_type"])
        for name, value in inputs.items():
            copy.set_input(name, value)
        copy.set_override_display_id(self.graph.get_display_node_id(source))
        return copy

    def _seed(self, old: Any) -> int:
        """Not the old seed plus one, which is the next picture of a queue that increments."""
        start = self.salt if isinstance(old, list) else old
        seed = int.from_bytes(hashlib.sha256(f"{start} {self.attempt}".encode()).digest()) % SEED_LIMIT
        if seed not in self.seeds:
            self.seeds.append(seed)
        return seed
