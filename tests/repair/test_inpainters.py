import base64
import email
import io
import json

import numpy as np
import pytest
from PIL import Image

from forge_vss_verifier_suite import Repairer
from tests.support.balls import RED, SAND, asking, balls, bare_ground
from tests.support.model_server import ModelServer, Response, key_of, status


@pytest.fixture
def server(monkeypatch):
    with ModelServer() as running:
        running.configure(monkeypatch, "openai")
        yield running


def opened(data):
    return Image.open(io.BytesIO(data))


def erased(image, repainted):
    """As a server would answer: base64, at a size of its own."""
    pixels, file = np.array(image), io.BytesIO()
    assert (pixels[repainted] == RED).all(axis=1).mean() > 0.3
    pixels[repainted] = SAND
    Image.fromarray(pixels).resize((640, 640)).save(file, "PNG")
    return base64.b64encode(file.getvalue()).decode()


def form(request):
    head = f"Content-Type: {request.headers['content-type']}\r\n\r\n".encode()
    parts = email.message_from_bytes(head + request.raw).get_payload()
    return {
        part.get_param("name", header="content-disposition"): part.get_payload(decode=True) for part in parts
    }


def assert_one_ball_went(result):
    after, mask = np.asarray(result.image), result.last_edit[0]
    assert not (after[mask] == RED).all(axis=1).any()
    assert (after[~mask] == balls()[~mask]).all()


def test_openai_repaints_what_is_transparent_in_the_mask(server, repairer, three):
    def edit(request):
        image, mask = (opened(form(request)[name]) for name in ("image", "mask"))
        return Response({"created": 1, "data": [{"b64_json": erased(image, np.asarray(mask)[..., 3] == 0)}]})

    server.play(edit)
    assert_one_ball_went(repairer("openai:some-model", budget=5).repair(three, asking({"ball": 2})))
    (request,) = server.requests
    assert request.path.endswith("/openai/v1/images/edits")
    assert request.headers["authorization"] == f"Bearer {key_of('openai')}"
    assert (form(request)["model"], form(request)["size"]) == (b"some-model", b"1024x1024")
    assert b"no ball" in form(request)["prompt"]


@pytest.mark.parametrize(
    "reply", [status(500), status(401, f"bad key {key_of('openai')}"), Response({"data": []})]
)
def test_openai_is_not_asked_twice_and_its_key_is_kept_nowhere(server, repairer, three, tmp_path, reply):
    server.play(reply)
    result = repairer("openai").repair(three, asking({"ball": 2}))
    assert (result["verdict"], len(server.requests)) == ("ERROR", 1)
    (scars,) = (tmp_path / "scars").glob("*.jsonl")
    assert key_of("openai") not in json.dumps(result) + scars.read_text()


def test_a_key_in_the_environment_uploads_nothing(server, repairer, three):
    assert repairer().repair(three, asking({"ball": 2}))["outcome"] == "repaired"
    assert server.requests == []


def test_openai_without_a_key_says_which_to_set(server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(ValueError, match="OPENAI_API_KEY"):
        Repairer(inpainter="openai")


def test_a1111_repaints_what_is_white_in_the_mask(server, repairer, three):
    def img2img(request):
        image, mask = (
            opened(base64.b64decode(data)) for data in (*request.body["init_images"], request.body["mask"])
        )
        assert mask.mode == "L"
        assert image.size == mask.size == (request.body["width"], request.body["height"])
        return Response({"images": [erased(image, np.asarray(mask) > 127)], "info": "{}"})

    server.play(img2img)
    address = server.url.replace("//", "//me:s%40cret@")
    result = repairer(f"a1111:{address}/", budget=5).repair(three, asking({"ball": 2}))
    assert_one_ball_went(result)
    (request,) = server.requests
    assert request.path.endswith("/sdapi/v1/img2img")
    assert (request.body["negative_prompt"], request.body["inpaint_full_res"]) == ("ball", False)
    assert base64.b64decode(request.headers["authorization"].split()[1]) == b"me:s@cret"
    assert "cret" not in json.dumps(result)


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (status(404), "--api"),
        (status(500, "CUDA out of memory"), "out of memory"),
        (Response({"images": []}), "no picture"),
        (Response(b"<html>"), "no picture"),
        (Response(hang_up=True), "closed"),
    ],
)
def test_a_webui_that_fails_is_an_error_that_says_why(server, repairer, three, reply, said):
    server.play(reply)
    result = repairer(f"forge:{server.url}").repair(three, asking({"ball": 2}))
    assert result["verdict"] == "ERROR"
    assert said in result["message"]


def test_a_function_gets_a_seed_and_a_negative_prompt_if_it_takes_them(repairer, three):
    calls = []

    def second_time_lucky(image, mask, prompt, negative_prompt, seed):
        calls.append((image.mode, mask.mode, negative_prompt, seed))
        return np.asarray(bare_ground(image, mask, prompt) if seed else image) / 255

    assert repairer(second_time_lucky).repair(three, asking({"ball": 2}))["outcome"] == "repaired"
    assert calls == [("RGB", "L", "ball", 0), ("RGB", "L", "ball", 1)]


@pytest.fixture(scope="module")
def tiny_pipeline():
    import diffusers
    import torch
    import transformers

    torch.manual_seed(0)
    torch.set_num_threads(1)  # For layers this small, threads only wait for each other.
    small = {"block_out_channels": (8, 8), "norm_num_groups": 4, "layers_per_block": 1}
    unet = diffusers.UNet2DConditionModel(
        sample_size=16,
        in_channels=9,
        down_block_types=("DownBlock2D", "CrossAttnDownBlock2D"),
        up_block_types=("CrossAttnUpBlock2D", "UpBlock2D"),
        cross_attention_dim=8,
        attention_head_dim=2,
        **small,
    )
    vae = diffusers.AutoencoderKL(
        down_block_types=("DownEncoderBlock2D",) * 2, up_block_types=("UpDecoderBlock2D",) * 2, **small
    )
    words = {"<|startoftext|>": 0, "<|endoftext|>": 1}
    text = transformers.CLIPTextConfig(
        vocab_size=2,
        hidden_size=8,
        intermediate_size=8,
        num_hidden_layers=1,
        num_attention_heads=2,
        bos_token_id=0,
        eos_token_id=1,
    )
    return diffusers.StableDiffusionInpaintPipeline(
        vae=vae,
        text_encoder=transformers.CLIPTextModel(text),
        tokenizer=transformers.CLIPTokenizer(vocab=words, merges=[], model_max_length=77),
        unet=unet,
        scheduler=diffusers.DDIMScheduler(steps_offset=1, clip_sample=False),
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
    )


@pytest.mark.torch
@pytest.mark.parametrize("by_name", [False, True])
def test_a_diffusers_pipeline_paints_the_mask_and_its_noise_is_refused(
    tiny_pipeline, repairer, three, tmp_path, by_name
):
    tiny_pipeline.save_pretrained(tmp_path / "model")
    inpainter = f"diffusers:{tmp_path / 'model'}" if by_name else tiny_pipeline
    result = repairer(inpainter, 1).repair(three, asking({"ball": 2}))
    assert (result["outcome"], len(result["attempts"])) == ("not_repaired", 1), result["message"]
    assert result["attempts"][0]["J"] > 1
    mask, after = result.last_edit
    changed = (after.pixels != balls()).any(axis=2)
    assert changed[mask].mean() > 0.95
    assert not changed[~mask].any()


@pytest.mark.torch
def test_a_picture_that_the_safety_checker_blacked_out_is_not_used(
    tiny_pipeline, repairer, three, monkeypatch
):
    monkeypatch.setattr(tiny_pipeline, "run_safety_checker", lambda image, *_: (0 * image, [True]))
    result = repairer(tiny_pipeline).repair(three, asking({"ball": 2}))
    assert result["verdict"] == "ERROR"
    assert "safety checker" in result["message"]


@pytest.mark.torch
def test_a_pipeline_that_takes_no_mask_is_refused(tiny_pipeline):
    import diffusers

    with pytest.raises(ValueError, match="AutoPipelineForInpainting"):
        Repairer(inpainter=diffusers.StableDiffusionPipeline(**tiny_pipeline.components))
