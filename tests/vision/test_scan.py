import cv2
import numpy as np
import pytest
from PIL import Image

from forge_vss_verifier_suite.media.video import open_clip
from forge_vss_verifier_suite.vision.scan import MAX_LISTED, scan_clip
from tests.support.clips import FPS, blend, cartoon, flat, pan, walk, with_frame, write

BLACK, WHITE = flat(0), flat(255)


@pytest.fixture
def scan(tmp_path):
    def scan(frames, name="clip.mp4", max_hold_s=None, **options):
        with open_clip(write(tmp_path / name, frames, **options)) as clip:
            return scan_clip(clip, max_hold_s=max_hold_s)

    return scan


def found(scan):
    return [(f.type, f.severity, round(f.time_s * FPS)) for f in scan.findings]


def fade(frames, colour, count):
    weights = np.linspace(0, 1, count + 1)[1:]
    return [*frames[:-count], *blend(frames[-count:], [colour] * count, weights)]


def title_card():
    return cv2.putText(flat(0), ".", (100, 63), cv2.FONT_HERSHEY_PLAIN, 1.5, (255, 255, 255))


ORDINARY = {
    "a pan": lambda: pan(48),
    "a whip pan": lambda: pan(24, speed=40),
    "cuts": lambda: pan(12) + walk(12) + pan(3, seed=1) + pan(12, seed=2),
    "a cut with a blended frame": lambda: pan(12) + blend(pan(1), walk(1), [0.5]) + walk(12),
    "a dissolve": lambda: blend(pan(24), walk(24), np.linspace(0, 1, 24)),
    "a fade in and out": lambda: [BLACK] * 6 + fade(fade(pan(48), BLACK, 12)[::-1], BLACK, 12) + [BLACK] * 30,
    "a quick dip to white": lambda: fade(pan(12), WHITE, 2) + fade(walk(12), WHITE, 2)[::-1],
    "a slow fade": lambda: fade([cartoon(0)] * 130, BLACK, 120) + [BLACK] * 6,
    "a fade and then a cut": lambda: fade(pan(24), BLACK, 8) + [BLACK] * 3 + walk(12),
    "holds": lambda: [cartoon(0)] * 48 + walk(12) + [cartoon(12)] * 72,
    "animation on threes": lambda: [cartoon(step // 3 * 9) for step in range(48)],
    "only a mouth moves": lambda: [cartoon(0, mouth=1 + 3 * (step % 2)) for step in range(120)],
    "one blink in two seconds": lambda: with_frame([cartoon(0)] * 48, 31, cartoon(0, mouth=6)),
    "a card with one small mark": lambda: walk(12) + [title_card()] * 12 + walk(12),
    "a dark scene": lambda: [frame // 8 for frame in pan(24)],
}


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_editing_and_animation_are_not_flagged(name, scan):
    assert found(scan(ORDINARY[name]())) == []


@pytest.mark.parametrize("clip", [walk, pan])
@pytest.mark.parametrize(
    ("kind", "spoil"),
    [
        ("blank_frames", lambda frame: BLACK),
        ("blank_frames", lambda frame: WHITE),
        ("blank_frames", lambda frame: flat((0, 135, 0))),
        ("flash_frame", lambda frame: 255 - frame),
        ("flash_frame", lambda frame: cv2.add(frame, flat(50))),
        ("flash_frame", lambda frame: frame[..., ::-1]),
        ("flash_frame", lambda frame: pan(1, seed=5)[0]),
    ],
)
def test_one_bad_frame_in_120_is_found_and_sampled(clip, kind, spoil, scan):
    frames = clip(120)
    result = scan(with_frame(frames, 37, spoil(frames[37])))
    assert found(result) == [(kind, "error", 37)]
    assert [(s["frame"], s["suspect"]) for s in result.choose(4)] == [(20, 0), (37, 1), (60, 0), (100, 0)]


@pytest.mark.parametrize(
    "options",
    [
        {"name": "a.gif"},
        {"name": "a.webp"},
        {"name": "a.mkv", "pix_fmt": "yuv420p10le"},
        {"name": "a.mov", "codec": "png", "pix_fmt": "rgb24"},
    ],
)
def test_faults_are_found_in_any_pixel_format(options, scan):
    result = scan(with_frame(with_frame(walk(24), 6, BLACK), 15, pan(1)[0]), **options)
    assert [finding.type for finding in result.findings] == ["blank_frames", "flash_frame"]


@pytest.mark.parametrize("index", [0, 23])
def test_an_odd_first_or_last_frame_is_a_warning(index, scan):
    assert found(scan(with_frame(walk(24), index, BLACK))) == [("blank_frames", "warning", index)]
    assert found(scan(with_frame(walk(24), index, pan(1)[0]))) == [("flash_frame", "warning", index)]


def test_a_stray_frame_at_a_cut_is_a_warning(scan):
    assert found(scan(walk(12) + pan(1, seed=5) + pan(12))) == [("flash_frame", "warning", 12)]


def test_a_cut_near_a_blank_frame_is_not_taken_for_a_fade(scan):
    dim = with_frame([frame // 2 for frame in pan(12)], 2, BLACK)
    assert found(scan(walk(12) + dim)) == [("blank_frames", "error", 14)]


def test_a_run_of_blanks_is_one_finding_with_its_span(scan):
    [finding] = scan(walk(24) + [BLACK] * 12 + walk(24)).findings
    assert (finding.time_s, finding.end_s, finding.severity) == (1.0, 1.5, "error")


def test_a_blank_clip_is_not_also_called_frozen(scan):
    assert found(scan([BLACK] * 48)) == [("blank_frames", "error", 0)]


def test_a_frozen_photograph_is_found_through_the_noise_of_key_frames(scan, examples):
    photo = np.asarray(Image.open(examples / "astronaut.jpg").resize((256, 256)))
    assert found(scan([photo] * 72)) == [("frozen", "error", 0)]


def test_a_still_shot_with_sensor_noise_is_only_a_warning_and_a_brief_one_passes(scan):
    noise = np.random.default_rng(0).integers(0, 12, (48, *BLACK.shape), np.uint8)
    frames = [cv2.add(cartoon(0), grain) for grain in noise]
    assert found(scan(frames, "a.mkv", codec="ffv1")) == [("frozen", "warning", 0)]
    assert found(scan(frames[:12], "a.mkv", codec="ffv1")) == []


def test_a_frozen_gif_is_found_although_its_frames_were_merged(scan):
    assert found(scan([cartoon(0)] * 48, "a.gif")) == [("frozen", "error", 0)]


def test_a_long_freeze_is_a_warning_unless_it_is_allowed(scan):
    frames = pan(24) + pan(24)[-1:] * 100
    [finding] = scan(frames).findings
    assert (finding.type, finding.severity) == ("frozen", "warning")
    assert finding.time_s == pytest.approx(1, abs=0.3)
    assert scan(frames, max_hold_s=5).findings == []


def test_slides_that_alternate_are_not_flashes(scan):
    assert found(scan([cartoon(0), pan(1)[0]] * 3, times_ms=[0, 500, 1000, 1500, 2000, 2500])) == []


def test_a_figure_missing_for_one_frame_is_sampled_but_not_reported(scan):
    stage = np.repeat(cartoon(0)[:, -1:], cartoon(0).shape[1], axis=1)
    result = scan(with_frame([cartoon(step // 8) for step in range(60)], 11, stage))
    assert result.findings == []
    assert [sample["frame"] for sample in result.choose(4) if sample["suspect"]] == [11]


def test_a_strobe_gives_a_bounded_list(scan):
    findings = scan([cartoon(0), pan(1)[0]] * 40).findings
    assert len(findings) == MAX_LISTED + 1
    assert "58 more" in findings[-1].description


def test_the_samples_avoid_the_black_of_a_fade_and_never_repeat(scan):
    result = scan(fade(pan(24), BLACK, 8) + [BLACK] * 24)
    assert not any(result.blank[sample["frame"]] for sample in result.choose(4))
    assert [sample["frame"] for sample in scan(walk(3)).choose(8)] == [0, 1, 2]
