import json
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from forge_vss_verifier_suite import Box, Detection, MemoryStore, SQLiteStore, Verifier, best_of_n, reward
from forge_vss_verifier_suite.audit.receipt import ReceiptError
from forge_vss_verifier_suite.domain.errors import SourceError

OBJECTS = ["count_containment"]
BROKEN, UNSURE = 99, 98
THREE_CATS = {"include": [{"class": "cat", "count": 3}], "exclude": [{"class": "cat", "count": 4}]}


class Tensor:
    """As much of a torch tensor as its users see."""

    dtype = "torch.float32"

    def __init__(self, array):
        self.array, self.ndim = array, array.ndim

    def __iter__(self):
        return map(Tensor, self.array)

    def __array__(self, *args, **kwargs):
        return self.array

    def detach(self):
        return self

    cpu = detach


class GreyLevelDetector:
    """Sees as many cats as the grey level of the picture's first pixel."""

    name = "grey-level"

    def knows(self, noun):
        return noun == "cat"

    def detect(self, pixels, nouns):
        level = int(pixels[0, 0, 0])
        if level == BROKEN:
            raise RuntimeError("out of memory")
        scores = [0.999, 0.999, 0.5] if level == UNSURE else [0.999] * level
        return [Detection("cat", Box(8 + 30 * i, 20, 30 + 30 * i, 60), s) for i, s in enumerate(scores)]


@pytest.fixture(scope="module")
def counting():
    return Verifier(detector=GreyLevelDetector(), receipts=MemoryStore())


def greys(*levels):
    batch = np.stack([np.full((80, 240, 3), level, np.uint8) for level in levels])
    batch[:, 70:] = 255
    return batch


def nchw(batch):
    return batch.transpose(0, 3, 1, 2).astype(np.float32) / 255


def pil(batch):
    return [Image.fromarray(picture) for picture in batch]


@pytest.mark.parametrize(
    "form",
    [
        lambda batch: batch,
        lambda batch: batch / 255,
        lambda batch: Tensor(nchw(batch)),
        lambda batch: tuple(picture[None] for picture in nchw(batch)),
        pil,
        lambda batch: iter(pil(batch)),
        lambda batch: SimpleNamespace(images=pil(batch)),
        lambda batch: {"images": batch},
        lambda batch: (pil(batch), [False] * len(batch)),
        lambda batch: (nchw(batch), None),
    ],
)
def test_whatever_a_pipeline_returns_is_ranked_best_first(counting, form):
    ranked = best_of_n(form(greys(0, 2, 3, UNSURE)), prompt="3 cats", verifiers=OBJECTS, verifier=counting)
    assert [(r.index, r.verdict) for r in ranked] == [(2, "PASS"), (3, "HOLD"), (1, "FAIL"), (0, "FAIL")]


def test_the_real_models_pick_the_cat_and_an_unreadable_file_comes_last(verifier, examples):
    cat = Image.open(examples / "cat.jpg")
    pictures = ["missing.png", examples / "coffee.jpg", cat]
    ranked = best_of_n(pictures, {"cat": 1}, verifiers=OBJECTS, verifier=verifier)
    assert [r.verdict for r in ranked] == ["PASS", "FAIL", "ERROR"]
    assert ranked[0].image is cat


def test_no_picture_is_refused():
    with pytest.raises(ValueError, match="images"):
        best_of_n([], {"cat": 1})


def test_the_reward_falls_from_verified_through_unsure_and_wrong_to_broken(counting):
    batch = nchw(greys(3, UNSURE, 4, 7, 0, BROKEN))
    scores, extras = reward(Tensor(batch), ["ignored"] * 6, [THREE_CATS] * 6, verifier=counting)
    assert scores == sorted(set(scores), reverse=True) and (scores[0], scores[-1]) == (1, 0)
    assert extras["strict"] == [1, 0, 0, 0, 0, 0]
    assert all(counting.receipts.get(receipt) for receipt in extras["receipts"])


def test_a_verifier_that_breaks_beside_working_ones_scores_below_a_wrong_picture(counting):
    scores, extras = reward(greys(0, BROKEN), ["3 cats"] * 2, verifiers=None, verifier=counting)
    assert extras["verdicts"] == ["FAIL", "HOLD"] and scores[0] > scores[1]


@pytest.mark.parametrize("metadata", [None, {}, [{}, {}], [json.dumps(THREE_CATS)] * 2])
def test_the_prompt_stands_in_for_missing_metadata(counting, metadata):
    _, extras = reward(greys(3, 1), ["three cats"] * 2, metadata, verifier=counting)
    assert extras["verdicts"] == ["PASS", "FAIL"]


def test_a_prompt_with_no_claim_earns_no_full_reward(counting):
    assert reward(greys(3, 3), ["bliss, 8k", ""], verifier=counting)[0] == [0.5, 0.5]


def test_a_store_that_keeps_no_receipt_stops_the_run(tmp_path):
    (tmp_path / "file").touch()
    verifier = Verifier(detector=GreyLevelDetector(), receipts=SQLiteStore(tmp_path / "file" / "receipts"))
    with pytest.raises(ReceiptError, match="VSS_HOME"):
        reward(greys(3), ["3 cats"], verifier=verifier)


def test_missing_weights_stop_the_run(tmp_path, examples):
    with pytest.raises(SourceError, match="vss models --download"):
        reward([examples / "cat.jpg"], ["a cat"], verifier=Verifier(weights=tmp_path, receipts=MemoryStore()))


def test_a_picture_of_nan_scores_zero_and_the_batch_goes_on(counting):
    batch = nchw(greys(3, 3))
    batch[0] = np.nan
    assert reward(batch, ["3 cats"] * 2, verifier=counting)[0] == [0, 1]


@pytest.mark.parametrize("prompts", [["a cat"], "ab"])
def test_prompts_must_match_the_pictures(counting, prompts):
    with pytest.raises(ValueError, match="prompts"):
        reward(greys(1, 1), prompts, verifier=counting)


def test_by_default_receipts_go_to_disk_and_torch_is_not_imported(examples):
    script = f"""
import sys
from forge_vss_verifier_suite import SQLiteStore, reward
scores, extras = reward([{str(examples / "cat.jpg")!r}], ["a cat"], [{{}}])
assert scores == [1] and SQLiteStore().get(extras["receipts"][0]) and "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
