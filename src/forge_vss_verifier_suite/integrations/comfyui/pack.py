"""The folder in `custom_nodes` that points ComfyUI at the nodes of this package."""

from __future__ import annotations

from importlib.resources import files
from pathlib import Path

PACK_NAME = "vss"
WORKFLOW_FOLDERS = ("example_workflows", "api_workflows")

_HEADING = '"""Written by `vss comfyui install`. The nodes live in the forge-vss-verifier-suite package."""\n'
_LOADER = f"""{_HEADING}
import sys

try:
    from {__package__}.nodes import NODE_CLASS_MAPPINGS, NODE_DISPLAY_NAME_MAPPINGS
except ImportError as error:
    raise ImportError(f"Install forge-vss-verifier-suite for ComfyUI's Python, {{sys.executable}}") from error

__all__ = ["NODE_CLASS_MAPPINGS", "NODE_DISPLAY_NAME_MAPPINGS"]
"""


def install(folder: Path) -> Path:
    """Write or renew the pack, and return it. `folder` is ComfyUI's, its `custom_nodes`, or its parent."""
    folder = folder.expanduser().absolute()
    places = (folder, folder / "custom_nodes", folder / "ComfyUI" / "custom_nodes")
    packs = next((place for place in places if place.name == "custom_nodes" and place.is_dir()), None)
    if packs is None:
        raise ValueError(f"folder: {folder} holds no custom_nodes. Name ComfyUI's own folder")
    pack = packs / PACK_NAME
    loader = pack / "__init__.py"
    if loader.exists() and not loader.read_text("utf-8", errors="replace").startswith(_HEADING):
        raise ValueError(f"folder: {pack} is another pack. Rename it first")
    for name in WORKFLOW_FOLDERS:
        (pack / name).mkdir(parents=True, exist_ok=True)
        for workflow in (files(__package__) / name).iterdir():
            (pack / name / workflow.name).write_bytes(workflow.read_bytes())
    loader.write_text(_LOADER, "utf-8")
    return pack
