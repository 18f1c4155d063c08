"""Our graphs against transformers' own output, on both runtimes."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from forge_vss_verifier_suite import Verifier
from forge_vss_verifier_suite.models import detr, dinov2, owlvit, siglip
from forge_vss_verifier_suite.models.networks import Networks
from forge_vss_verifier_suite.models.weights import DETR, DINOV2, OWLVIT, SIGLIP

pytestmark = pytest.mark.torch

TORCH_ON_THE_PROCESSOR = "cpu:0"
TEXTS = ["a photo of a cup", "Two  Crème brûlées, 3.5 cm!", "a dog's 猫 " + "very " * 70]


@pytest.fixture(scope="module", params=["cpu", TORCH_ON_THE_PROCESSOR])
def networks(request):
    return Networks(precision="f32", device=request.param)


@pytest.fixture
def photo(examples):
    return Image.open(examples / "coffee.jpg")


@pytest.fixture
def transformers():
    import torch
    import transformers

    with torch.no_grad():
        yield transformers


def corners(boxes):
    centre, extent = np.split(boxes.numpy(), 2, axis=1)
    return np.hstack([centre - extent / 2, centre + extent / 2]).clip(0, 1)


def test_detr_matches(networks, photo, transformers):
    photo = photo.resize((512, 288))
    inputs = transformers.AutoImageProcessor.from_pretrained(DETR.repo)(
        photo, do_resize=False, return_tensors="pt"
    )
    theirs = transformers.AutoModelForObjectDetection.from_pretrained(DETR.repo).eval()(**inputs)
    ours = detr.run_detr(networks, np.asarray(photo), 384)
    assert ours.scores == pytest.approx(theirs.logits[0].softmax(-1).numpy()[:, detr.CLASS_OUTPUTS], abs=1e-3)
    assert ours.boxes == pytest.approx(corners(theirs.pred_boxes[0]), abs=1e-3)


def test_dinov2_matches(networks, photo, transformers):
    photo = photo.resize((448, 336))
    processor = transformers.AutoImageProcessor.from_pretrained(DINOV2.repo)
    inputs = processor(photo, do_resize=False, do_center_crop=False, return_tensors="pt")
    states = transformers.AutoModel.from_pretrained(DINOV2.repo)(
        **inputs, output_hidden_states=True
    ).hidden_states
    theirs = np.stack([states[tap][0, 1:].numpy() for tap in dinov2.TAPS])
    theirs = (theirs - theirs.mean(-1, keepdims=True)) / theirs.std(-1, keepdims=True)
    assert np.abs(dinov2.embed(networks, np.asarray(photo)).reshape(theirs.shape) - theirs).max() < 0.02


def test_owlvit_matches(networks, photo, transformers):
    photo = photo.resize((owlvit.SIDE, owlvit.SIDE))
    inputs = transformers.AutoProcessor.from_pretrained(OWLVIT.repo)(
        images=photo, text=[TEXTS], padding="max_length", truncation=True, max_length=16, return_tensors="pt"
    )
    theirs = transformers.OwlViTForObjectDetection.from_pretrained(OWLVIT.repo)(**inputs)
    ours = owlvit.propose(networks, np.asarray(photo))
    assert ours.boxes == pytest.approx(corners(theirs.pred_boxes[0]), abs=1e-3)
    assert ours.logits(owlvit.embed_texts(networks, TEXTS)) == pytest.approx(
        theirs.logits[0].numpy(), abs=0.02
    )


def test_siglip_matches(networks, photo, transformers):
    photos = [each.resize((siglip.SIDE, siglip.SIDE)) for each in (photo, photo.crop((0, 0, 200, 100)))]
    inputs = transformers.AutoProcessor.from_pretrained(SIGLIP.repo)(
        images=photos,
        text=[" ".join(text.lower().split()) for text in TEXTS],
        padding="max_length",
        truncation=True,
        max_length=64,
        return_tensors="pt",
    )
    theirs = transformers.AutoModel.from_pretrained(SIGLIP.repo)(**inputs).logits_per_image.numpy()
    pictures = siglip.embed_images(networks, [np.asarray(each) for each in photos])
    assert siglip.logits(pictures, siglip.embed_texts(networks, TEXTS)) == pytest.approx(theirs, abs=0.02)


def test_calls_that_wait_for_the_device_run_as_one_batch_and_get_their_own_answers(photo, monkeypatch):
    networks = Networks(device=TORCH_ON_THE_PROCESSOR)
    pictures = [np.asarray(photo.rotate(90 * turn).resize((64, 64))) for turn in range(3)]
    pictures.append(np.asarray(photo.resize((128, 32))))
    alone = [dinov2.embed(networks, pixels, 16) for pixels in pictures]
    runner, passes = networks.load(dinov2.BACKBONE), []
    evaluate = runner._evaluate
    monkeypatch.setattr(runner, "_evaluate", lambda *inputs: passes.append(1) or evaluate(*inputs))
    with ThreadPoolExecutor(4) as pool, runner._busy:
        answers = [pool.submit(dinov2.embed, networks, pixels, 16) for pixels in pictures]
        while len(runner._waiting) < len(pictures):
            threading.Event().wait(0.01)
    assert len(passes) == 2
    for answer, expected in zip(answers, alone, strict=True):
        assert np.abs(answer.result() - expected).max() < 1e-2


def test_a_device_gives_the_verdicts_of_f32(examples):
    verifiers = Verifier(device=TORCH_ON_THE_PROCESSOR), Verifier(precision="f32")
    ours, theirs = (each.verify_suite(examples / "coffee.jpg", {"cup": 1, "dog": 2}) for each in verifiers)
    assert ours["overall_verdict"] == theirs["overall_verdict"] == "FAIL"
    assert ours["score"] == pytest.approx(theirs["score"], abs=0.01)


def test_a_device_that_is_not_there_is_a_wrong_argument():
    with pytest.raises(ValueError, match=r"device: .*'cuda:99'"):
        Verifier(device="cuda:99")
