import io

import numpy as np
import pytest
from PIL import Image

from forge_vss_verifier_suite import vision
from tests.support.clips import pan, write


def saying(reply):
    return lambda frames, **options: reply


@pytest.mark.parametrize(
    ("reply", "emotion"),
    [
        ("happy", "happy"),
        ("**Skeptical.**", "skeptical"),
        ("The face is sad, very sad.", "sad"),
        ("<thinking>angry?</thinking>amused", "amused"),
        ("unhappy", None),
        ("not happy", None),
        ("It doesn't look very happy", None),
        ("happy or amused", None),
        ("?", None),
    ],
)
def test_an_emotion_is_exactly_one_whole_label(reply, emotion):
    assert vision.judge_emotion([b"f"], judge=saying(reply)) == emotion


def test_own_labels_reach_the_prompt_and_come_back_as_spelt():
    def judge(frames, *, prompt, **options):
        assert prompt == vision.emotion_prompt(["happy", "Very Happy"])
        return "very happy"

    assert vision.judge_emotion([b"f"], labels=["happy", "Very Happy"], judge=judge) == "Very Happy"
    with pytest.raises(ValueError, match="labels"):
        vision.judge_emotion([b"f"], labels="happy", judge=judge)


def test_each_label_set_and_line_is_its_own_recording():
    prompts = [*map(vision.emotion_prompt, (["a"], ["a", "b"])), *map(vision.legibility_prompt, ("hi", "ho"))]
    assert len({vision.judge_key([b"f"], prompt=prompt) for prompt in prompts}) == 4
    assert "happy" in vision.emotion_prompt(["neutral", "happy"])


@pytest.mark.parametrize(
    ("reply", "result"),
    [
        ('Sure:\n```json\n{"legibility": 4, "heard": "hello"}\n```', (4, "hello")),
        ('{"Legibility": 1, "Heard": ""}', (1, "")),
        *((f'{{"legibility": {score}, "heard": "x"}}', None) for score in (0, 6, 3.5, "true", '"good"')),
        ('{"legibility": 4}', None),
        ('{"legibility": 4, "heard": "hel', None),
        ("four", None),
    ],
)
def test_legibility_is_a_whole_number_from_1_to_5_and_the_words_heard(reply, result):
    assert vision.judge_legibility([b"f"], "hello", judge=saying(reply)) == result


def test_a_strip_holds_the_frames_of_its_span_thinned_evenly(tmp_path):
    frames = pan(48, speed=8)
    path = write(tmp_path / "a.mp4", frames)

    def indices(strip):
        shown = [np.asarray(Image.open(io.BytesIO(png))).astype(int) for png in strip]
        return [np.argmin([np.abs(pixels - frame).mean() for frame in frames]) for pixels in shown]

    assert indices(vision.frame_strip(path, 0.5, 0.75)) == [12, 13, 14, 15, 16, 17]
    assert indices(vision.frame_strip(path, 1, frame_count=4)) == [27, 33, 39, 45]
    assert indices(vision.frame_strip(path, 1, 1)) == [24]
    for span in ((1, 0.5), (-1, 1), (5, 6)):
        with pytest.raises(ValueError, match="start_s"):
            vision.frame_strip(path, *span)
