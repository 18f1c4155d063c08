import hashlib

import pytest
from PIL import Image

from forge_vss_verifier_suite import MemoryStore, Repairer, Verifier
from forge_vss_verifier_suite.models import sam
from tests.support.balls import BallDetector, balls

_ENCODINGS, _MASKS = {}, {}


@pytest.fixture(autouse=True)
def _segment_each_picture_once(monkeypatch):
    """The real segmenter answers, but most tests share one picture and would each wait for it again."""
    encode, segment = sam.encode, sam.segment

    def encode_once(networks, pixels, side):
        key = hashlib.sha256(pixels.tobytes()).digest(), side
        return _ENCODINGS.get(key) or _ENCODINGS.setdefault(key, encode(networks, pixels, side))

    def segment_once(networks, encoding, **prompt):
        key = id(encoding), repr(prompt)
        return _MASKS.get(key) or _MASKS.setdefault(key, segment(networks, encoding, **prompt))

    monkeypatch.setattr(sam, "encode", encode_once)
    monkeypatch.setattr(sam, "segment", segment_once)
    yield
    for key in list(_ENCODINGS)[1:-1]:
        gone = id(_ENCODINGS.pop(key))
        for prompt in [prompt for prompt in _MASKS if prompt[0] == gone]:
            del _MASKS[prompt]


@pytest.fixture(scope="package")
def ball_verifier(_own_environment):
    return Verifier(detector=BallDetector(), receipts=MemoryStore())


@pytest.fixture
def repairer(ball_verifier, tmp_path):
    return lambda *arguments, **options: Repairer(
        ball_verifier, *arguments, scars=tmp_path / "scars", **options
    )


@pytest.fixture
def three(tmp_path):
    Image.fromarray(balls()).save(tmp_path / "three.png")
    return tmp_path / "three.png"
