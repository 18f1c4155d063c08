"""Where in a file's tags each generator keeps its positive prompt."""

import json
import re
from collections.abc import Iterator
from typing import Any

from . import comfyui
from .limits import MAX_PROMPT_CHARACTERS, refusal
from .tags import Tags

_RECORDS = ("parameters", "invokeai_metadata", "sd-metadata", "usercomment", "comment", "prompt")
"""In order of trust: SwarmUI writes `parameters` beside the graph that it made from them."""
_MAX_NESTING = 4
_SETTING = re.compile(r"(?:^|, ?)\w[\w /-]{0,40}: ")
_MIDJOURNEY_END = re.compile(r"(?:^|\s)(?:(?:--|\N{EM DASH})[a-z]|Job ID:)")
_MIDJOURNEY_MARK = re.compile(r"Job ID: [0-9a-f-]{36}|\s--(?:ar|v|niji|stylize) \d")


def prompt_in(tags: Tags) -> str | None:
    prompt = next((text.strip() for text in _candidates(tags) if text and text.strip()), None)
    if prompt and len(prompt) > MAX_PROMPT_CHARACTERS:
        raise refusal(f"it is over {MAX_PROMPT_CHARACTERS:,} characters long")
    return prompt


def _candidates(tags: Tags) -> Iterator[str | None]:
    """A camera's or an editor's description is no prompt, so free text needs a generator's mark."""
    description, software = tags.get("description", ""), tags.get("software", "")
    if software == "Draw Things":  # Its JSON can have "?" for every character outside ASCII.
        yield _before_settings(description, negative="-")
    for name in _RECORDS:
        text = tags.get(name, "").strip()
        if (record := _decoded(text)) is not None:
            yield _from_record(record)
        elif name == "prompt":  # Easy Diffusion
            yield None if text.startswith('{"') else text
        elif (prompt := _before_settings(text)) is not None:
            yield prompt
        elif name == "parameters" and not text.startswith('{"'):
            yield text
    if software.startswith("NovelAI"):
        yield description
    if _MIDJOURNEY_MARK.search(description):
        yield _MIDJOURNEY_END.split(description, maxsplit=1)[0]
    if dream := re.match(r'"(.*)" -', tags.get("dream", ""), re.DOTALL):
        yield _without_negative(dream[1])


def _decoded(value: object) -> dict[str, Any] | None:
    """A JSON object, which some writers encode twice."""
    for _ in range(2):
        if isinstance(value, str) and value.lstrip().startswith(("{", '"{')):
            try:
                value = json.loads(value, strict=False)
            except RecursionError:
                raise refusal("its JSON is nested too deeply") from None
            except ValueError:
                return None
    return value if isinstance(value, dict) else None


def _from_record(record: dict[str, Any]) -> str | None:
    for _ in range(_MAX_NESTING):
        if comfyui.is_graph(record):
            return comfyui.positive_prompt(record)
        if isinstance(image := record.get("image"), dict):  # InvokeAI 2
            parts = image.get("prompt")
            texts = (
                [p.get("prompt") for p in parts if isinstance(p, dict)]
                if isinstance(parts, list)
                else [parts]
            )
            return " ".join(_without_negative(text) for text in texts if isinstance(text, str))
        prompt = next((record[k] for k in ("positive_prompt", "prompt", "Prompt", "c") if k in record), None)
        inner = _decoded(prompt)
        if isinstance(prompt, str) and not (inner and comfyui.is_graph(inner)):
            return prompt
        if not (inner := inner or _decoded(record.get("sui_image_params") or record.get("Comment"))):
            break
        record = inner
    return None


def _before_settings(text: str, negative: str = "Negative prompt:") -> str | None:
    """A1111's text: the prompt, perhaps a negative one, then settings. None if it has neither of those."""
    lines = text.split("\n")
    ends = [i for i, line in enumerate(lines) if line.lstrip().startswith(negative)]
    # Extensions add lines below the settings, and a sentence in a prompt can look like settings.
    ends += [
        i
        for i, line in enumerate(lines)
        if (line.startswith("Steps: ") or (i == len(lines) - 1 and re.search("Seed: |Steps: ", line)))
        and len(_SETTING.findall(line)) >= 3
    ]
    return "\n".join(lines[: min(ends)]) if ends else None


def _without_negative(prompt: str) -> str:
    """InvokeAI 2 reads what is in square brackets as the negative prompt."""
    return re.sub(r"\[[^\[\]]*\]", "", prompt)
