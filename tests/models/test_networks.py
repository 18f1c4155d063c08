"""Compiling, caching and arithmetic."""

import os
import platform
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from forge_vss_verifier_suite import Verifier
from forge_vss_verifier_suite.models import detr, dinov2, owlvit, siglip
from forge_vss_verifier_suite.models.compiled import cached_blob
from forge_vss_verifier_suite.models.graph import constant
from forge_vss_verifier_suite.models.networks import Network, Networks
from forge_vss_verifier_suite.models.runtime import ops, ov
from forge_vss_verifier_suite.models.weights import DINOV2

built = []


def build_doubling(weights):
    built.append(weights)
    x = ops.parameter([2], np.float32)
    return ov.Model([x * constant(2)], [x])


DOUBLING = Network("doubling", DINOV2, build_doubling)


def doubles():
    return Networks().run(DOUBLING, np.float32([1, 2]))[0].tolist() == [2, 4]


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("VSS_CACHE", str(tmp_path / "cache"))
    built.clear()
    return tmp_path / "cache"


def test_a_network_is_compiled_once(cache):
    assert doubles() and doubles() and len(built) == 1


@pytest.mark.parametrize("length", [0, 100])
def test_a_damaged_compiled_model_is_made_again(cache, length):
    assert doubles()
    (blob,) = cache.rglob("*.blob")
    blob.write_bytes(blob.read_bytes()[:length])
    assert doubles() and doubles() and len(built) == 2


def test_a_whole_compiled_model_that_the_runtime_refuses_is_made_again(cache):
    assert doubles()
    (blob,) = cache.rglob("*.blob")
    foreign = memoryview(blob.read_bytes()[::-1])
    cached_blob(Networks().store, blob.parent.name, blob.name.split(".")[0], lambda: foreign, again=True)
    assert doubles() and doubles() and len(built) == 2


def test_a_cache_that_cannot_be_written_changes_no_answer(cache, examples, caplog, monkeypatch):
    def observations():
        return Verifier().verify_count_containment(examples / "cat.jpg", {"cat": 1})["observations"]

    cache.touch()
    without = observations()
    assert "VSS_CACHE" in caplog.text
    monkeypatch.undo()
    assert without == observations()


def test_the_default_arithmetic_follows_f32(examples):
    pixels = np.asarray(Image.open(examples / "coffee.jpg"))

    def outputs(networks):
        proposals = owlvit.propose(networks, pixels)
        return {
            "detr": detr.run_detr(networks, pixels, 480).scores.sum(axis=0),
            "owlvit": proposals.embeddings,
            "siglip": siglip.embed_images(networks, [pixels]),
            "dinov2": dinov2.embed(networks, pixels),
        }

    fast, exact = outputs(Networks()), outputs(Networks(precision="f32"))
    for name, ours in fast.items():
        assert np.vdot(ours, exact[name]) / np.linalg.norm(ours) / np.linalg.norm(exact[name]) > 0.98, name


@pytest.mark.skipif(platform.machine().lower() not in ("x86_64", "amd64"), reason="AVX2 is of x86")
def test_a_processor_held_to_avx2_uses_neither_bf16_nor_sums_that_overflow():
    code = "from forge_vss_verifier_suite.models.processor import fastest; print(fastest())"
    held = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    assert subprocess.check_output([sys.executable, "-c", code], env=held, text=True).strip() == "f32"


def test_threads_come_from_the_argument_and_then_the_environment(cache, monkeypatch):
    def threads(**options):
        request = Networks(**options).load(DOUBLING)._idle.get()
        return request.get_compiled_model().get_property("INFERENCE_NUM_THREADS")

    monkeypatch.setenv("VSS_THREADS", "1")
    assert threads() == 1
    monkeypatch.setenv("VSS_THREADS", "many")
    assert threads(threads=1) == 1
    with pytest.raises(ValueError, match="VSS_THREADS"):
        Verifier()


@pytest.mark.parametrize("threads", [0, -1, 1.5, True])
def test_a_wrong_number_of_threads_is_refused(threads):
    with pytest.raises(ValueError, match="threads"):
        Verifier(threads=threads)


def test_the_fingerprint_covers_the_precision_but_not_the_threads():
    assert Verifier(threads=1).fingerprint == Verifier().fingerprint != Verifier(precision="f32").fingerprint
