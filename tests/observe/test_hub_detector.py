"""transformers' own classes as detectors: DETR with its weights, the others tiny and random."""

import json
import pickle
import string

import numpy as np
import pytest
from PIL import Image

from forge_vss_verifier_suite import Verifier
from forge_vss_verifier_suite.models.weights import DETR
from forge_vss_verifier_suite.observe.hub_detector import HubDetector

pytestmark = pytest.mark.torch

EVERY_BOX = (0, 1)
TINY = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
NOUNS = ["cat", "red hat", "dog"]


@pytest.fixture(scope="module")
def transformers():
    import transformers

    transformers.set_seed(0)
    return transformers


@pytest.fixture(scope="module")
def pixels(examples):
    return np.asarray(Image.open(examples / "coffee.jpg").resize((96, 64)))


@pytest.fixture(scope="module")
def owlv2(transformers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("owlv2")
    letters = [letter + end for letter in string.ascii_lowercase for end in ("", "</w>")]
    vocabulary = {token: n for n, token in enumerate(["!", *letters, "<|startoftext|>", "<|endoftext|>"])}
    (folder / "vocab.json").write_text(json.dumps(vocabulary))
    (folder / "merges.txt").write_text("#version: 0.2\n")
    tokenizer = transformers.CLIPTokenizer.from_pretrained(folder, pad_token="!", model_max_length=16)
    config = transformers.Owlv2Config(
        text_config={**TINY, "vocab_size": len(vocabulary)},
        vision_config={**TINY, "image_size": 64, "patch_size": 16},
        projection_dim=32,
    )
    model = transformers.Owlv2ForObjectDetection(config)
    for weights in (*model.box_head.parameters(), *model.class_head.parameters()):
        weights.data.normal_(0, 0.05)  # Or every score and box would be at an extreme.
    model.save_pretrained(folder)
    images = transformers.Owlv2ImageProcessor(size={"height": 64, "width": 64})
    transformers.Owlv2Processor(images, tokenizer).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def grounding_dino(transformers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("grounding-dino")
    # The model finds the ends of phrases by the numbers that BERT gives these tokens.
    special = {0: "[PAD]", 100: "[UNK]", 101: "[CLS]", 102: "[SEP]", 103: "[MASK]", 1012: ".", 1029: "?"}
    words = [*(special.get(n, f"[unused{n}]") for n in range(1030)), "cat", "red", "hat", "dog"]
    (folder / "vocab.txt").write_text("\n".join(words))
    config = transformers.GroundingDinoConfig(
        backbone_config=transformers.SwinConfig(
            embed_dim=8, depths=[1] * 4, num_heads=[1] * 4, window_size=2, out_indices=[2, 3, 4]
        ),
        text_config={**TINY, "model_type": "bert", "vocab_size": len(words)},
        d_model=32,
        encoder_layers=1,
        decoder_layers=2,
        encoder_ffn_dim=32,
        decoder_ffn_dim=32,
        num_queries=5,
        max_text_len=9,
    )
    model = transformers.GroundingDinoForObjectDetection(config)
    model.model.decoder.layer_norm.weight.data.fill_(0.1)
    model.save_pretrained(folder)
    images = transformers.GroundingDinoImageProcessor(size={"shortest_edge": 128, "longest_edge": 192})
    tokenizer = transformers.BertTokenizerFast.from_pretrained(folder)
    transformers.GroundingDinoProcessor(images, tokenizer).save_pretrained(folder)
    return folder


def passes_of(detector):
    passes = []
    detector._model.register_forward_hook(
        lambda model, arguments, inputs, outputs: passes.append((inputs, outputs)), with_kwargs=True
    )
    return passes


def test_a_detection_model_counts_by_name(examples):
    detector = HubDetector(DETR.repo)
    result = Verifier(detector=detector).verify_count_containment(examples / "coffee.jpg", {"cups": 1})
    assert (result["verdict"], result["models"]) == ("PASS", [DETR.repo])
    assert [detector.knows(noun) for noun in ("computer mouse", "mouse", "hat")] == [True, False, False]


def test_owl_encodes_the_picture_once_and_finds_what_one_pass_a_noun_would(owlv2, pixels):
    detector = HubDetector(owlv2, score_band=EVERY_BOX)
    passes = passes_of(detector)
    together = detector.detect(pixels, NOUNS)
    assert [len(inputs["pixel_values"]) for inputs, _ in passes] == [1]
    for noun in NOUNS:
        alone, among = detector.detect(pixels, [noun]), [each for each in together if each.label == noun]
        assert alone and [each.score for each in among] == pytest.approx([e.score for e in alone], abs=1e-4)


def test_owlv2_boxes_are_those_of_transformers_without_the_padding(owlv2, pixels):
    detector = HubDetector(owlv2, score_band=EVERY_BOX)
    passes = passes_of(detector)
    ours = sorted(tuple(each.box) for each in detector.detect(pixels, ["cat"]))
    (theirs,) = detector._processor.post_process_grounded_object_detection(
        passes[0][1], threshold=0, target_sizes=[pixels.shape[:2]]
    )
    on_picture = sorted(box for box in theirs["boxes"].tolist() if box[1] + box[3] < 2 * len(pixels))
    assert 0 < len(ours) < 16
    assert np.array(ours) == pytest.approx(np.array(on_picture), abs=1e-3)


def test_grounding_dino_gets_phrases_that_end_in_a_full_stop_and_each_its_own_tokens(grounding_dino, pixels):
    detector = HubDetector(grounding_dino, score_band=EVERY_BOX)
    passes = passes_of(detector)
    found = detector.detect(pixels, NOUNS)
    ((inputs, outputs),) = passes
    tokens = detector._processor.tokenizer.convert_ids_to_tokens(inputs["input_ids"][0])
    assert " ".join(tokens) == "[CLS] cat . red hat . dog . [SEP]"
    for noun, places in zip(NOUNS, ([1], [3, 4], [6]), strict=True):
        expected = outputs.logits[0][:, places].sigmoid().amax(-1).tolist()
        assert sorted(each.score for each in found if each.label == noun) == pytest.approx(sorted(expected))


def test_grounding_dino_loses_no_noun_to_its_limit_on_text(grounding_dino, pixels):
    nouns = [*NOUNS, "red dog", "hat"]
    found = HubDetector(grounding_dino, score_band=EVERY_BOX).detect(pixels, nouns)
    assert {each.label for each in found} == set(nouns)


def test_rt_detr_class_names_become_ours(transformers, pixels, tmp_path):
    ours = {
        "motorbike": "motorcycle",
        "aeroplane": "airplane",
        "sofa": "couch",
        "pottedplant": "potted plant",
        "diningtable": "dining table",
        "tvmonitor": "tv",
        "mouse": "computer mouse",
        "keyboard": "keyboard",
    }
    config = transformers.RTDetrConfig(
        backbone_config=transformers.RTDetrResNetConfig(
            embedding_size=8, hidden_sizes=[8] * 4, depths=[1] * 4, out_indices=[2, 3, 4]
        ),
        encoder_in_channels=[8] * 3,
        encoder_hidden_dim=32,
        encoder_ffn_dim=32,
        d_model=32,
        decoder_in_channels=[32] * 3,
        decoder_ffn_dim=32,
        decoder_layers=2,
        num_queries=10,
        id2label=dict(enumerate(ours)),
    )
    transformers.RTDetrForObjectDetection(config).save_pretrained(tmp_path)
    transformers.RTDetrImageProcessor(size={"height": 64, "width": 64}).save_pretrained(tmp_path)
    detector = HubDetector(tmp_path, score_band=EVERY_BOX)
    assert all(map(detector.knows, ours.values()))
    found = detector.detect(pixels, list(ours.values()))
    assert len(found) == 10 and {each.label for each in found} <= set(ours.values())


def test_the_fingerprint_covers_the_band_and_the_weights(owlv2, tmp_path):
    def fingerprint(**options):
        return Verifier(detector=HubDetector(tmp_path, **options)).fingerprint

    for file in owlv2.iterdir():
        (tmp_path / file.name).write_bytes(file.read_bytes())
    usual = fingerprint()
    assert usual == fingerprint() != fingerprint(score_band=(0.2, 0.4))
    weights = tmp_path / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + np.float32(0.123).tobytes())
    assert fingerprint() != usual


def test_a_used_detector_pickles(owlv2, pixels):
    detector = HubDetector(owlv2, score_band=EVERY_BOX)
    assert detector.detect(pixels, ["cat"]) == pickle.loads(pickle.dumps(detector)).detect(pixels, ["cat"])


def test_wrong_arguments_are_named(owlv2, tmp_path):
    with pytest.raises(ValueError, match="detector"):
        Verifier(detector=tmp_path)
    with pytest.raises(ValueError, match="score_band"):
        HubDetector(owlv2, score_band=(0.4, 0.4))
