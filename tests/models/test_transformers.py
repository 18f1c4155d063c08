"""Our graphs against transformers' own output, and transformers models as detectors."""

import json

import numpy as np
import pytest
from PIL import Image

from forge_vss_verifier_suite import Verifier
from forge_vss_verifier_suite.models import detr, smolvlm
from forge_vss_verifier_suite.models import dinov2 as features
from forge_vss_verifier_suite.models.networks import Networks
from forge_vss_verifier_suite.models.weights import DETR, DINOV2, SMOLVLM

pytestmark = pytest.mark.torch


@pytest.fixture(scope="module")
def networks():
    return Networks(precision="f32")


@pytest.fixture
def photo(examples):
    return Image.open(examples / "coffee.jpg")


@pytest.fixture
def transformers():
    import torch
    import transformers

    with torch.no_grad():
        yield transformers


def test_detr_matches(networks, photo, transformers):
    photo = photo.resize((512, 288))
    inputs = transformers.AutoImageProcessor.from_pretrained(DETR.repo)(
        photo, do_resize=False, return_tensors="pt"
    )
    theirs = transformers.AutoModelForObjectDetection.from_pretrained(DETR.repo).eval()(**inputs)
    ours = detr.run_detr(networks, np.asarray(photo), 384)
    assert ours.scores == pytest.approx(theirs.logits[0].softmax(-1).numpy()[:, detr.CLASS_OUTPUTS], abs=1e-3)
    centre, extent = np.split(theirs.pred_boxes[0].numpy(), 2, axis=1)
    assert ours.boxes == pytest.approx(
        np.hstack([centre - extent / 2, centre + extent / 2]).clip(0, 1), abs=1e-3
    )


def test_dinov2_matches(networks, photo, transformers):
    photo = photo.resize((448, 336))
    processor = transformers.AutoImageProcessor.from_pretrained(DINOV2.repo)
    inputs = processor(photo, do_resize=False, do_center_crop=False, return_tensors="pt")
    states = transformers.AutoModel.from_pretrained(DINOV2.repo)(
        **inputs, output_hidden_states=True
    ).hidden_states
    theirs = np.stack([states[tap][0, 1:].numpy() for tap in features.TAPS])
    theirs = (theirs - theirs.mean(-1, keepdims=True)) / theirs.std(-1, keepdims=True)
    assert np.abs(features.embed(networks, np.asarray(photo)).reshape(theirs.shape) - theirs).max() < 0.02


def test_smolvlm_matches(networks, photo, transformers):
    photo, question, answers = photo.resize((512, 512)), "Is there a cup in this image?", [" Yes", " No"]
    processor = transformers.AutoProcessor.from_pretrained(SMOLVLM.repo)
    chat = [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": question}]}]
    inputs = processor(
        text=processor.apply_chat_template(chat, add_generation_prompt=True),
        images=[photo],
        do_image_splitting=False,
        size={"longest_edge": 512},
        return_tensors="pt",
    )
    model = transformers.AutoModelForImageTextToText.from_pretrained(SMOLVLM.repo, dtype="float32")
    theirs = model(**inputs).logits[0, -1, [processor.tokenizer.encode(answer)[0] for answer in answers]]
    image = smolvlm.encode(networks, np.asarray(photo))
    (ours,) = smolvlm.first_token_logits(networks, image, [smolvlm.Turn(question)], answers)
    assert ours == pytest.approx(theirs.numpy(), abs=0.02)


def test_a_detection_model_counts_by_name(examples):
    verifier = Verifier(detector=DETR.repo)
    result = verifier.verify_count_containment(examples / "coffee.jpg", {"cups": 1, "dogs": 2})
    assert [check["verdict"] for check in result["checks"]] == ["PASS", "FAIL"]
    assert not verifier.sources.detector.knows("hat")


def test_a_zero_shot_model_in_a_folder_is_asked_for_any_label(examples, tmp_path, transformers):
    from forge_vss_verifier_suite.observe.hub_detector import HubDetector

    transformers.set_seed(0)
    letters = [letter + end for letter in "abcdefghijklmnopqrstuvwxyz" for end in ("", "</w>")]
    vocabulary = {token: n for n, token in enumerate(["!", *letters, "<|startoftext|>", "<|endoftext|>"])}
    (tmp_path / "vocab.json").write_text(json.dumps(vocabulary))
    (tmp_path / "merges.txt").write_text("#version: 0.2\n")
    tokenizer = transformers.CLIPTokenizer.from_pretrained(tmp_path, pad_token="!", model_max_length=16)
    tiny = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.Owlv2Config(
        text_config={**tiny, "vocab_size": len(vocabulary)},
        vision_config={**tiny, "image_size": 64, "patch_size": 16},
        projection_dim=32,
    )
    transformers.Owlv2ForObjectDetection(config).save_pretrained(tmp_path)
    images = transformers.Owlv2ImageProcessor(size={"height": 64, "width": 64})
    transformers.Owlv2Processor(images, tokenizer).save_pretrained(tmp_path)

    # Random weights say nothing of the picture, so take every box and check only how they arrive.
    verifier = Verifier(detector=HubDetector(tmp_path, score_band=(-1, 0)))
    result = verifier.verify_count_containment(examples / "coffee.jpg", {"gryphons": "1+"})
    assert (result["verdict"], result["models"]) == ("PASS", [str(tmp_path)])
    assert {found["label"] for found in result["observations"]["objects"]} == {"gryphon"}


def test_a_folder_without_a_model_is_a_wrong_argument(tmp_path):
    with pytest.raises(ValueError, match="detector"):
        Verifier(detector=tmp_path)
