import gzip
import io
import json
import random
import struct
import zlib

import av
import numpy as np
import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from forge_vss_verifier_suite.domain.errors import MediaError
from forge_vss_verifier_suite.media.embedded import embedded_prompt

PROMPT = "two foxes,\na café at 夜"
SETTINGS = "Steps: 20, Sampler: Euler a, CFG scale: 7, Seed: 1"
A1111 = f"{PROMPT}\nNegative prompt: dogs,\nblurry\n{SETTINGS}"
XMP = f"<exif:UserComment><rdf:li>{json.dumps({'c': PROMPT})}</rdf:li></exif:UserComment>"
JOB = "Job ID: 00000000-0000-4000-8000-000000000000"


def saved(image=None, format="PNG", **options):
    file = io.BytesIO()
    (image or Image.new("RGB", (8, 8))).save(file, format, **options)
    return file.getvalue()


def png(zip=False, **tags):
    info = PngInfo()
    for name, value in tags.items():
        info.add_text(name, value if isinstance(value, str | bytes) else json.dumps(value), zip=zip)
    return saved(pnginfo=info)


def after_pixels(kind, body):
    data = saved()
    chunk = struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
    return data[:-12] + chunk + data[-12:]


def with_exif(format, comment=None, main=()):
    exif = Image.Exif()
    exif.update(dict(main))
    if comment:
        exif.get_ifd(0x8769)[0x9286] = comment
    return saved(format=format, exif=exif.tobytes())


def node(kind, **inputs):
    return {"class_type": kind, "inputs": inputs}


def graph(**changes):
    return {
        "no": node("CLIPTextEncode", text="dogs", clip=["model", 1]),
        "yes": node("CLIPTextEncode", text=PROMPT, clip=["model", 1]),
        "model": node("CheckpointLoaderSimple", ckpt_name="model.safetensors"),
        "sampler": node("KSampler", positive=["yes", 0], negative=["no", 0], model=["model", 0]),
        "decode": node("VAEDecode", samples=["sampler", 0], vae=["model", 2]),
        "save": node("SaveImage", images=["decode", 0], filename_prefix="out"),
    } | changes


def stealthy(text):
    data = gzip.compress(text.encode())
    bits = np.unpackbits(
        np.frombuffer(b"stealth_pngcomp" + struct.pack(">I", 8 * len(data)) + data, np.uint8)
    )
    alpha = np.full(64 * 48, 255, np.uint8)
    alpha[: len(bits)] = 254 + bits
    image = Image.new("RGB", (64, 48))
    image.putalpha(Image.fromarray(alpha.reshape(64, 48).T.copy()))
    return saved(image)


FILES = {
    "A1111": png(parameters=A1111),
    "A1111, no negative": png(parameters=f"{PROMPT}\n{SETTINGS}\nTemplate: __animals__"),
    "A1111, after the pixels": after_pixels(b"tEXt", b"parameters\0" + A1111.encode()),
    "A1111, stealth": stealthy(A1111),
    **{
        f"A1111, {format}": with_exif(format, b"UNICODE\0" + A1111.encode("utf-16-be"))
        for format in ("JPEG", "WEBP", "AVIF")
    },
    "ComfyUI": png(prompt=graph()),
    "ComfyUI, WebP": with_exif("WEBP", main={0x110: "prompt:" + json.dumps(graph())}),
    "ComfyUI, third party": with_exif("JPEG", main={0x9286: json.dumps({"prompt": graph(), "workflow": {}})}),
    "InvokeAI": png(invokeai_metadata={"positive_prompt": PROMPT, "negative_prompt": "dogs"}),
    "InvokeAI 2": png(**{"sd-metadata": {"image": {"prompt": [{"prompt": f"{PROMPT} [dogs]"}]}}}),
    "InvokeAI 1": png(Dream=f'"{PROMPT} [dogs]" -s 50 -S 1'),
    "Fooocus": png(parameters={"full_prompt": ["cinematic"], "prompt": PROMPT}, fooocus_scheme="fooocus"),
    "SwarmUI": with_exif(
        "JPEG", b"UNICODE\0" + json.dumps({"sui_image_params": {"prompt": PROMPT}}).encode("utf-16-le")
    ),
    "NovelAI": png(Software="NovelAI", Description=PROMPT.encode(), Comment={"uc": "dogs"}),
    "NovelAI, stealth": stealthy(json.dumps({"Comment": json.dumps({"prompt": PROMPT, "uc": "dogs"})})),
    "Midjourney": png(Description=f"{PROMPT} --no dogs --ar 4:3 {JOB}".encode()),
    "Draw Things": with_exif(
        "JPEG",
        b'ASCII\0\0\0{"c": "?"}',
        {0x131: "Draw Things", 0x10E: f"{PROMPT}\n-dogs\n{SETTINGS}".encode()},
    ),
    "Draw Things, PNG": png(**{"XML:com.adobe.xmp": XMP}),
    "Easy Diffusion": png(prompt=PROMPT, negative_prompt="dogs"),
}


@pytest.mark.parametrize("program", FILES)
def test_each_program_is_read_from_a_path_bytes_or_a_pillow_image(program, tmp_path):
    data = FILES[program]
    (tmp_path / "picture").write_bytes(data)
    for source in (tmp_path / "picture", data, io.BytesIO(data), Image.open(io.BytesIO(data))):
        assert embedded_prompt(source) == PROMPT


@pytest.mark.parametrize(
    "source",
    [
        saved(),
        saved(Image.new("RGBA", (3, 3))),
        np.zeros((8, 8, 3), np.uint8),
        with_exif("JPEG", b"ASCII\0\0\0Holiday, day two", {0x10E: "OLYMPUS DIGITAL CAMERA"}),
        saved(format="JPEG", comment="Created with GIMP"),
        png(parameters=f"Negative prompt: dogs\n{SETTINGS}"),
        png(parameters={"sui_image_params": {"negativeprompt": "dogs"}}),
        png(prompt=json.dumps(graph())[:90]),
    ],
    ids=range(8),
)
def test_text_that_is_no_positive_prompt_gives_none(source):
    assert embedded_prompt(source) is None


def test_megabytes_of_compressed_text_are_read_without_decoding_pixels(monkeypatch):
    data = png(zip=True, workflow="x" * 40_000_000, prompt=graph(note=node("Note", text="y" * 3_000_000)))
    monkeypatch.setattr("PIL.ImageFile.ImageFile.load", None)
    assert embedded_prompt(data) == PROMPT


def test_an_animated_png_is_read():
    assert embedded_prompt(after_pixels(b"comf", b"prompt\0" + json.dumps(graph()).encode())) == PROMPT


@pytest.mark.parametrize(
    ("suffix", "tags"),
    [
        ("mp4", {"prompt": json.dumps(graph())}),
        ("mkv", {"prompt": json.dumps(graph())}),
        ("mp4", {"comment": json.dumps({"prompt": json.dumps(graph())})}),
    ],
)
def test_a_clip_is_read(suffix, tags, tmp_path):
    path = tmp_path / f"clip.{suffix}"
    with av.open(path, "w", options={"movflags": "use_metadata_tags"}) as container:
        container.metadata.update(tags)
        stream = container.add_stream("mpeg4", rate=8, width=32, height=32)
        container.mux(stream.encode(av.VideoFrame(32, 32, "yuv420p")) + stream.encode())
    assert embedded_prompt(path) == PROMPT


def linked_text(**nodes):
    return graph(yes=node("CLIPTextEncode", text=["text", 0]), **nodes)


GRAPHS = {
    "a guider": (
        graph(
            sampler=node("SamplerCustomAdvanced", guider=["guider", 0]),
            guider=node("BasicGuider", conditioning=["guidance", 0]),
            guidance=node("FluxGuidance", conditioning=["yes", 0], guidance=3.5),
            yes=node("CLIPTextEncodeFlux", clip_l="foxes", t5xxl=PROMPT),
        ),
        PROMPT,
    ),
    "the slot of a node with both prompts": (
        graph(
            both=node("InpaintModelConditioning", positive=["no", 0], negative=["yes", 0]),
            sampler=node("KSampler", positive=["both", 1], negative=["both", 0]),
        ),
        PROMPT,
    ),
    "a loader that encodes": (
        graph(
            both=node("Efficient Loader", ckpt_name="m", positive=PROMPT, negative="dogs"),
            sampler=node("KSampler (Efficient)", positive=["both", 1], negative=["both", 2]),
        ),
        PROMPT,
    ),
    "combined branches": (
        graph(
            sun=node("CLIPTextEncode", text="sun"),
            both=node("ConditioningCombine", conditioning_1=["yes", 0], conditioning_2=["sun", 0]),
            sampler=node("KSampler", positive=["both", 0]),
        ),
        f"{PROMPT}; sun",
    ),
    "a refiner": (
        graph(
            refiner=node("KSampler", positive=["no", 0], latent_image=["sampler", 0]),
            decode=node("VAEDecode", samples=["refiner", 0]),
        ),
        PROMPT,
    ),
    "joined and switched strings": (
        linked_text(
            text=node("ComfySwitchNode", switch=["on", 0], on_true=["joined", 0], on_false="dogs"),
            on=node("PrimitiveBoolean", value=True),
            joined=node("StringConcatenate", string_a=["a", 0], string_b="foxes", delimiter=" "),
            a=node("PrimitiveString", value="two"),
        ),
        "two foxes",
    ),
    "a language model": (linked_text(text=node("TextGenerate", prompt="Write a prompt", seed=1)), None),
    "zeroed conditioning": (graph(yes=node("ConditioningZeroOut", conditioning=["no", 0])), None),
    "two savers with different prompts": (
        graph(other=node("KSampler", positive=["no", 0]), also=node("SaveImage", images=["other", 0])),
        None,
    ),
    "a preview beside the saver": (
        graph(other=node("KSampler", positive=["no", 0]), also=node("PreviewImage", images=["other", 0])),
        PROMPT,
    ),
    "a very long chain": (
        graph(
            yes=node("Area", conditioning=["3000", 0]),
            **{str(i + 1): node("Area", conditioning=[str(i), 0]) for i in range(3000)},
            **{"0": node("CLIPTextEncode", text=PROMPT)},
        ),
        PROMPT,
    ),
}


@pytest.mark.parametrize("shape", GRAPHS)
def test_a_graph_is_followed_from_the_saver_to_the_text(shape):
    nodes, expected = GRAPHS[shape]
    assert embedded_prompt(png(prompt=nodes)) == expected


DOUBLING = {
    str(i + 1): node("StringConcatenate", string_a=[str(i), 0], string_b=[str(i), 0], delimiter="")
    for i in range(80)
}


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: graph(yes=node("Area", conditioning=["yes", 0])), "cycle"),
        (lambda: graph(**DOUBLING, **{"0": node("PrimitiveString", value="ha")}), "100,000 characters"),
        (lambda: {str(i): node("Note") for i in range(10_001)}, "10,000 nodes"),
        (lambda: '{"a":' * 200_000, "nested"),
        (lambda: "x" * 40_000_000, "32 MiB"),
    ],
)
def test_an_absurd_graph_is_refused(make, cause):
    with pytest.raises(MediaError, match=cause) as refusal:
        embedded_prompt(png(zip=True, prompt=make()))
    assert refusal.value.reason == "prompt_unreadable"


def test_a_wrong_argument_or_file_is_named():
    with pytest.raises(ValueError, match="image_path"):
        embedded_prompt(3)
    with pytest.raises(MediaError, match="no picture or clip"):
        embedded_prompt(b"plain text")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_damaged_files_give_a_prompt_none_or_a_media_error():
    rng = random.Random(0)
    for data in list(FILES.values()) * 25:
        damaged = bytearray(data[: rng.choice([len(data), rng.randrange(1, len(data))])])
        for _ in range(rng.randrange(6)):
            damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        try:
            assert isinstance(embedded_prompt(damaged), str | None)
        except MediaError as error:
            assert error.reason in ("image_unreadable", "image_too_large", "prompt_unreadable")


def test_a_graph_of_any_shape_is_read_or_refused_for_its_cycle():
    rng = random.Random(0)
    for nodes, _ in list(GRAPHS.values())[:-1] * 40:
        nodes = json.loads(json.dumps(nodes))
        odd = [None, 1, "", {}, [], [[], 0], [1, {}], ["gone", 0], *([name, 1] for name in nodes)]
        for name in rng.sample(list(nodes), 3):
            inputs = nodes[name]["inputs"]
            inputs[rng.choice([*inputs, "switch", "text", "positive"])] = rng.choice(odd)
        nodes[rng.choice(list(nodes))] = rng.choice(odd)
        try:
            assert isinstance(embedded_prompt(png(prompt=nodes)), str | None)
        except MediaError as error:
            assert "cycle" in error.message
