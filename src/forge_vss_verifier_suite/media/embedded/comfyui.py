"""The positive prompt of a ComfyUI graph: the text that reaches the sampler behind the saved picture."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Any

from .limits import MAX_NODES, MAX_PROMPT_CHARACTERS, check_length, refusal

_ENCODED = (
    "text",
    "text_g",
    "t5xxl",
    "prompt",
    "positive_prompt",
    "user_prompt",
    "populated_text",
    "clip_l",
    "text_l",
)
"""An encoder's text input, the fullest first."""
_GUIDING = ("guider", "positive", "cond1", "text_embeds", "basic_pipe", "pipe")
"""A node with one of these is a sampler, or hands a sampler its prompt."""
_PASSED_ON = re.compile(r"(?i)conditioning(_?\w{1,4})?|base_ctx|context")
_HELD = re.compile(r"(?i)value|text|string|prompt|positive|source|boolean|anything")
_JOINED = re.compile(r"(?i)(string|text|prompt)_?\w{1,2}")
_NOT_PICTURES = re.compile(r"negative|model|clip|vae|mask|control_net|sigmas")
_SAVERS = (re.compile(r"(?i)sav(e|ing)|VideoCombine"), re.compile("Preview"), re.compile(""))


@dataclass(frozen=True)
class _Output:
    """What can be known of a node's outputs without running it."""

    value: object = None
    """A string or a switch's position. None if it is computed during the run."""
    positive: tuple[str, ...] | None = ()
    """The texts in its conditioning. None if one of them is unknown."""
    negative: tuple[str, ...] | None = ()
    paired: bool = False
    """It gives the positive conditioning on slot 0 and the negative on slot 1."""
    sampled: frozenset[str | None] = frozenset()
    """The prompts behind its picture: two at most, which is enough to tell that they differ."""


def is_graph(record: dict[str, Any]) -> bool:
    return any(isinstance(node, dict) and "class_type" in node for node in record.values())


def positive_prompt(graph: Mapping[str, Any], start: str | None = None) -> str | None:
    """The prompt behind the node `start`, or else behind the saving nodes.

    None if the text was computed during the run, or if those nodes differ in their prompts.
    """
    if len(graph) > MAX_NODES:
        raise refusal(f"its graph has over {MAX_NODES:,} nodes")
    nodes = {k: n for k, n in graph.items() if isinstance(n, dict) and isinstance(n.get("inputs"), dict)}
    sources = {
        name: {source for value in node["inputs"].values() if (source := _source(value)) in nodes}
        for name, node in nodes.items()
    }
    walk = _Walk()
    try:
        for name in TopologicalSorter(sources).static_order():
            walk.add(name, str(nodes[name].get("class_type")), nodes[name]["inputs"])
    except CycleError:
        raise refusal("its graph has a cycle") from None
    ends = nodes.keys() - set().union(*sources.values()) if start is None else nodes.keys() & {start}
    for savers in _SAVERS:
        saved = [name for name in ends if savers.search(str(nodes[name].get("class_type")))]
        if prompts := {prompt for name in saved for prompt in walk.outputs[name].sampled}:
            return prompts.pop() if len(prompts) == 1 else None
    return None


def _source(value: object) -> str:
    """The node that a link, `[id, slot]`, comes from."""
    linked = isinstance(value, list) and len(value) == 2 and isinstance(value[0], str | int)
    return str(value[0]) if isinstance(value, list) and linked else ""


class _Walk:
    """Takes each node once, after those that feed it, so no graph makes it recurse or repeat itself."""

    def __init__(self) -> None:
        self.outputs: dict[str, _Output] = {}
        self._characters = 0

    def add(self, name: str, kind: str, inputs: dict[str, Any]) -> None:
        if {"switch", "on_true", "on_false"} <= inputs.keys():
            position = self._value(inputs["switch"])
            chosen = inputs["on_true" if position else "on_false"]
            output = self.outputs.get(_source(chosen)) or _Output(self._value(chosen))
            self.outputs[name] = (
                _Output(positive=None, sampled=frozenset([None])) if position is None else output
            )
            return
        positive = self._positive(kind, inputs)
        self.outputs[name] = _Output(
            self._computed(kind, inputs),
            positive,
            self._texts(inputs.get("negative")),
            paired={"positive", "negative"} <= inputs.keys() and "ckpt_name" not in inputs,
            sampled=self._sampled(inputs, positive),
        )

    def _value(self, given: object) -> object:
        return self.outputs.get(_source(given), _Output()).value if isinstance(given, list) else given

    def _computed(self, kind: str, inputs: dict[str, Any]) -> object:
        """Only nodes that plainly hold, show, join or edit text. Any other may be a language model."""
        values = {key: self._value(given) for key, given in inputs.items()}
        if len(values) == 1 and _HELD.fullmatch(key := next(iter(values))):
            return values[key]
        if "populated_text" in values or re.search(r"(?i)show_?text", kind):
            return values.get("populated_text", values.get("text"))
        texts = {key: value for key, value in values.items() if isinstance(value, str)}
        if kind == "StringReplace" and {"string", "find", "replace"} <= texts.keys():
            text, old, new = texts["string"], texts["find"], texts["replace"]
            self._spend(len(text) + len(old))
            self._spend(text.count(old) * len(new))
            return text.replace(old, new)
        parts = sorted(key for key in values if _JOINED.fullmatch(key))
        if (glue := texts.get("delimiter", texts.get("separator"))) is not None and texts.keys() >= set(
            parts
        ):
            return self._joined([texts[key] for key in parts], glue) if parts else None
        return None

    def _texts(self, given: object) -> tuple[str, ...] | None:
        """The texts behind an input that takes conditioning or a string."""
        if isinstance(value := self._value(given), str):
            return (value,)
        if not isinstance(given, list) or not (output := self.outputs.get(_source(given))):
            return ()
        return output.negative if output.paired and given[1] == 1 else output.positive

    def _positive(self, kind: str, inputs: dict[str, Any]) -> tuple[str, ...] | None:
        if kind == "ConditioningZeroOut":
            return ()
        guiding = [key for key in _GUIDING if key in inputs][:1]
        written = ["positive"] if "ckpt_name" in inputs else []  # A loader that also encodes.
        passed_on = [key for key in guiding or filter(_PASSED_ON.fullmatch, inputs) if key not in written]
        branches = [self._texts(inputs[key]) for key in passed_on]
        own = [self._value(inputs[key]) for key in (written if guiding else _ENCODED) if key in inputs]
        if (text := next((text for text in own if text != ""), "")) != "":
            branches.append((text,) if isinstance(text, str) else None)
        if None in branches:
            return None
        self._spend(sum(len(branch or ()) for branch in branches) * 8)
        return tuple(dict.fromkeys(text for branch in branches for text in branch or ()))

    def _sampled(self, inputs: dict[str, Any], positive: tuple[str, ...] | None) -> frozenset[str | None]:
        """A refiner or a face detailer keeps the subject, so the first sampler's prompt holds."""
        earlier = {
            prompt
            for key, given in inputs.items()
            if key not in _GUIDING and not _NOT_PICTURES.match(key) and _source(given) in self.outputs
            for prompt in self.outputs[_source(given)].sampled
        }
        if any(key in inputs for key in _GUIDING) and (len(earlier) != 1 or None in earlier):
            whole, *parts = [text.strip() for text in positive or [""]]
            self._spend(len(whole) * len(parts))
            # A region's prompt often repeats a part of the whole one.
            return frozenset([self._joined([whole, *(p for p in parts if p not in whole)], "; ") or None])
        return frozenset(list(earlier)[:2])

    def _joined(self, texts: list[str], glue: str) -> str:
        length = sum(len(text) + len(glue) for text in texts)
        if length > MAX_PROMPT_CHARACTERS:
            raise refusal(f"its graph builds a text of over {MAX_PROMPT_CHARACTERS:,} characters")
        self._spend(length)
        return glue.join(filter(None, texts))

    def _spend(self, characters: int) -> None:
        self._characters += characters
        check_length(self._characters)
