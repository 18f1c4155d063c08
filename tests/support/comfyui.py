"""A stand-in for ComfyUI's contract: loading, lists, blockers, expansion, progress and Cancel."""

import importlib.util
import itertools
import sys
from collections import Counter
from types import SimpleNamespace

import numpy as np
from PIL import Image


class Tensor(np.ndarray):
    def new_tensor(self, data):
        return tensor(data)


def tensor(data):
    return np.array(data, np.float32).view(Tensor)


class ExecutionBlocker:
    def __init__(self, message):
        assert message is None, "a message would be shown as an error"


class Interrupted(Exception):
    pass


def is_link(value):
    return isinstance(value, list) and len(value) == 2 and isinstance(value[0], str)


class GraphBuilder:
    _ids = itertools.count()

    def __init__(self):
        self._nodes = {}

    def node(self, class_type, id=None, **inputs):
        name = f"added.{next(self._ids)}"
        self._nodes[name] = {"class_type": class_type, "inputs": inputs}
        return SimpleNamespace(
            out=lambda slot: [name, slot],
            set_input=inputs.__setitem__,
            set_override_display_id=lambda id: None,
        )

    def finalize(self):
        return self._nodes


def built_in(run, *returns, output=False):
    attributes = {"RETURN_TYPES": returns, "FUNCTION": "run", "OUTPUT_NODE": output}
    return type("BuiltIn", (), attributes | {"run": staticmethod(run)})


def resized(images, width, height):
    pictures = [Image.fromarray((np.asarray(image) * 255).astype(np.uint8)) for image in images]
    return tensor([np.asarray(picture.resize((width, height))) / 255 for picture in pictures])


class Comfy:
    """`picture` is what LoadImage loads. `draw(seed)` is the batch that a sampler makes."""

    def __init__(self, pack, monkeypatch):
        self.picture = self.draw = None
        self.progress, self.cancel_at, self.seeds = [], None, []
        self.nodes = self._built_ins()
        utils = SimpleNamespace(ExecutionBlocker=ExecutionBlocker, GraphBuilder=GraphBuilder, is_link=is_link)
        for name, module in {
            "nodes": SimpleNamespace(NODE_CLASS_MAPPINGS=self.nodes),
            "comfy.utils": SimpleNamespace(ProgressBar=self._bar),
            "comfy_execution.graph_utils": utils,
        }.items():
            monkeypatch.setitem(sys.modules, name, module)
        spec = importlib.util.spec_from_file_location(pack.name, pack / "__init__.py")
        self.pack = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(self.pack)
        self.nodes |= self.pack.NODE_CLASS_MAPPINGS

    def run(self, workflow):
        """What each output node was given, by its title or id. One that was skipped is absent."""
        self.graph, self.outputs, self.shown, self.calls = dict(workflow), {}, {}, Counter()
        for name, node in workflow.items():
            if getattr(self.nodes[node["class_type"]], "OUTPUT_NODE", False):
                self._evaluate(name)
        return self.shown

    def get_node(self, name):
        return self.graph[name]

    def all_node_ids(self):
        return set(self.graph)

    def get_display_node_id(self, name):
        return name

    def _evaluate(self, name):
        if name in self.outputs:
            return self.outputs[name]
        node = self.graph[name]
        kind = self.nodes[node["class_type"]]
        given = {
            key: self._evaluate(value[0])[value[1]] if is_link(value) else [value]
            for key, value in node["inputs"].items()
        }
        if hasattr(kind, "INPUT_TYPES"):
            given |= self._validated(name, node["inputs"], kind.INPUT_TYPES())
        if getattr(kind, "INPUT_IS_LIST", False):
            calls = [(given, itertools.chain(*given.values()))]
        else:
            count = max(map(len, given.values()))
            rows = [
                {key: items[min(i, len(items) - 1)] for key, items in given.items()} for i in range(count)
            ]
            calls = [(row, row.values()) for row in rows]
        columns = [[] for _ in kind.RETURN_TYPES]
        for arguments, values in calls:
            blocked = any(isinstance(value, ExecutionBlocker) for value in values)
            results = (
                [ExecutionBlocker(None)] * len(columns) if blocked else self._call(name, kind, arguments)
            )
            flags = getattr(kind, "OUTPUT_IS_LIST", [False] * len(columns))
            for column, value, listed in zip(columns, results, flags, strict=True):
                column += value if listed and not isinstance(value, ExecutionBlocker) else [value]
        assert all(columns), "an empty list raises downstream"
        return self.outputs.setdefault(name, columns)

    def _validated(self, name, inputs, types):
        """Returns the hidden inputs."""
        known = types["required"] | types["optional"]
        assert types["required"].keys() <= inputs.keys() <= known.keys() | types["hidden"].keys()
        for key in inputs.keys() & known.keys():
            if is_link(link := inputs[key]):
                assert self.nodes[self.graph[link[0]]["class_type"]].RETURN_TYPES[link[1]] == known[key][0]
            elif isinstance(known[key][0], list):
                assert inputs[key] in known[key][0]
        provided = {"DYNPROMPT": self, "UNIQUE_ID": name}
        return {key: [provided[kind]] for key, kind in types["hidden"].items() if kind in provided}

    def _call(self, name, kind, arguments):
        node = self.graph[name]
        self.calls[node["class_type"]] += 1
        result = getattr(kind(), kind.FUNCTION)(**arguments)
        if not kind.RETURN_TYPES:
            self.shown.setdefault(node.get("_meta", {}).get("title", name), []).extend(result)
            return ()
        if not isinstance(result, dict):
            return result
        assert all(isinstance(value, list) for value in result.get("ui", {}).values())
        if "expand" not in result:
            return result["result"]
        self.graph |= result["expand"]
        return [item for source, slot in result["result"] for item in self._evaluate(source)[slot]]

    def _bar(self, total):
        def update(step):
            self.progress.append(step)
            if sum(self.progress) == self.cancel_at:
                raise Interrupted

        return SimpleNamespace(update=update)

    def _sample(self, seed, **_):
        self.seeds.append(seed)
        return self.draw(seed)

    def _built_ins(self):
        def scale(image, scale_by, **_):
            return (resized(image, int(image.shape[2] * scale_by), int(image.shape[1] * scale_by)),)

        def batch(image1, image2):
            return (tensor([*image1, *resized(image2, image1.shape[2], image1.shape[1])]),)

        return {
            "LoadImage": built_in(lambda image: (self.picture,), "IMAGE"),
            "EmptyImage": built_in(
                lambda width, height, **_: (tensor(np.zeros((1, height, width, 3))),), "IMAGE"
            ),
            "ImageBatch": built_in(batch, "IMAGE"),
            "ImageScaleBy": built_in(scale, "IMAGE"),
            "ImageAddNoise": built_in(lambda **inputs: (self._sample(**inputs),), "IMAGE"),
            "MaskToImage": built_in(lambda mask: (tensor(np.stack([mask] * 3, -1)),), "IMAGE"),
            "PrimitiveInt": built_in(lambda value: (value,), "INT"),
            "CheckpointLoaderSimple": built_in(lambda ckpt_name: (None,) * 3, "MODEL", "CLIP", "VAE"),
            "CLIPTextEncode": built_in(lambda text, clip: (text,), "CONDITIONING"),
            "EmptyLatentImage": built_in(lambda **_: ({},), "LATENT"),
            "KSampler": built_in(lambda **inputs: ({"samples": self._sample(**inputs)},), "LATENT"),
            "VAEDecode": built_in(lambda samples, vae: (samples["samples"],), "IMAGE"),
            "SaveImage": built_in(lambda images, filename_prefix: list(images), output=True),
            "PreviewImage": built_in(lambda images: list(images), output=True),
            "PreviewAny": built_in(lambda source: [source], output=True),
        }
