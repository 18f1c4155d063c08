import cv2
import numpy as np
import pytest
from PIL import Image

from forge_vss_verifier_suite.media.video import open_clip
from forge_vss_verifier_suite.vision.scan import MAX_LISTED, scan_clip
from tests.support.clips import FPS, blend, cartoon, flat, marked, noise, pan, spoilt, walk, with_frame, write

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


def title():
    return cv2.putText(flat(0), "Part Two", (25, 70), cv2.FONT_HERSHEY_SIMPLEX, 1, (255, 255, 255), 2)


def gravel(count, speed=3):
    ground = cv2.GaussianBlur(noise(0, (192 + count * speed, 128)), (0, 0), 0.8)
    return [cv2.addWeighted(g := ground[:, step * speed :][:, :192], 2, g, 0, -128) for step in range(count)]


def stars(seed):
    return flat(255) * (noise(seed)[..., :1] > 250)


ORDINARY = {
    "a pan over gravel": lambda: gravel(24),
    "a shaky camera": lambda: [pan(24, speed=1)[x] for x in (0, 2, 4, 6, 16, 7, 9, 11, 13, 15)],
    "twinkling stars": lambda: [stars(step) for step in range(24)],
    "a fade under a logo": lambda: [marked(f) for f in fade(pan(24), BLACK, 4) + [BLACK] * 30],
    "a cut to a night shot and back": lambda: pan(12) + [f // 8 for f in pan(12, seed=1)] + pan(24)[12:],
    "a title card under a logo": lambda: [marked(f) for f in pan(12) + [title()] * 12 + pan(24)[12:]],
    "a cut to black and a fade in": lambda: [marked(f) for f in pan(12) + fade(walk(24), BLACK, 12)[::-1]],
    "a quick fade in under a logo": lambda: [marked(f) for f in fade(pan(24), BLACK, 5)[::-1]],
    "a pan on twos": lambda: [frame for frame in pan(12, speed=8) for _ in range(2)],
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


SPOILT = {
    "pixel noise": ("noise_frames", lambda frame, i: noise(i)),
    "one frame of noise, repeated": ("noise_frames", lambda frame, i: noise(0)),
    "coarse noise": ("noise_frames", lambda frame, i: noise(i, grain=4)),
    "black": ("blank_frames", lambda frame, i: BLACK),
    "grey": ("blank_frames", lambda frame, i: flat(128)),
    "very dim": ("dropout", lambda frame, i: frame // 8),
}


@pytest.mark.parametrize("name", SPOILT)
@pytest.mark.parametrize(("length", "opacity"), [(2, 1), (12, 0.5)])
def test_broken_frames_under_a_logo_are_one_finding_with_their_span(name, length, opacity, scan):
    kind, spoil = SPOILT[name]
    result = scan([marked(frame, opacity=opacity) for frame in spoilt(pan(36), 12, length, spoil)])
    assert found(result) == [(kind, "error", 12)]
    assert round(result.findings[0].end_s * FPS) == 12 + length


def test_a_clip_that_goes_black_under_a_logo_for_good_or_starts_so(scan):
    frames = [marked(frame) for frame in pan(12) + [BLACK] * 30]
    assert found(scan(frames)) == [("blank_frames", "error", 12)]
    assert found(scan(frames[::-1])) == [("blank_frames", "error", 0)]
    assert found(scan(frames[:20])) == [("blank_frames", "warning", 12)]


def test_a_solid_logo_is_known_whether_the_scene_is_brighter_or_darker_than_it(scan):
    frames = spoilt(walk(36), 12, 12, lambda frame, i: BLACK)
    logos = [cv2.rectangle(frame.copy(), (150, 5), (185, 25), (230, 30, 30), -1) for frame in frames]
    assert found(scan(logos)) == [("blank_frames", "error", 12)]


def test_subtitles_with_nothing_behind_them_are_a_warning(scan):
    lines = [marked(BLACK, words) for words in ("Hello", "Where now?", "Home") for _ in range(12)]
    assert found(scan(lines)) == [("blank_frames", "warning", 0)]
    assert found(scan(pan(12) + lines[:12] + pan(24)[12:])) == [("blank_frames", "warning", 12)]


def test_a_dropout_whose_frames_are_now_and_then_quite_blank_is_found(scan):
    frames = spoilt(pan(36), 12, 9, lambda frame, i: frame // 12 if 12 < i < 20 else frame // 40)
    assert [(f.severity, f.time_s) for f in scan(frames).findings] == [("error", 0.5)]


def test_a_clip_of_very_coarse_noise_is_a_warning(scan):
    [finding] = scan([noise(step, (320, 192), 16) for step in range(24)]).findings
    assert (finding.type, finding.severity, finding.end_s) == ("noise_frames", "warning", 1)


def test_a_scene_that_stays_dim_may_have_had_its_lamp_switched_off(scan):
    assert found(scan(spoilt(pan(24), 12, 12, SPOILT["very dim"][1]))) == [("dropout", "warning", 12)]


def slow_noise(period):
    latents = [noise(step // period + ahead, grain=4) for ahead in (0, 1) for step in range(24)]
    return blend(latents[:24], latents[24:], np.arange(24) % period / period)


def test_grey_noise_that_changes_slowly_may_be_water_and_is_a_warning(scan):
    frames = [frame[..., [1, 1, 1]].copy() for frame in slow_noise(4)]
    assert found(scan(frames)) == [("noise_frames", "warning", 0)]


@pytest.mark.parametrize("period", [4, 8])
def test_frames_that_would_fail_as_stills_are_noise_even_if_they_change_slowly(period, scan):
    assert found(scan(slow_noise(period))) == [("noise_frames", "error", 0)]


@pytest.mark.parametrize("length", [2, 3, 4])
@pytest.mark.parametrize(("fps", "speed"), [(8, 2), (24, 2), (24, 6)])
def test_a_flash_of_several_frames_is_found_at_any_frame_rate(length, fps, speed, scan):
    [finding] = scan(spoilt(pan(24, speed=speed), 9, length, lambda _, i: cartoon(i)), fps=fps).findings
    assert (finding.type, finding.severity) == ("flash_frame", "error")
    assert (finding.time_s, finding.end_s) == pytest.approx((9 / fps, (9 + length) / fps), abs=0.001)


def test_a_flash_of_light_or_at_either_end_is_a_warning(scan):
    assert found(scan(spoilt(pan(24), 9, 3, lambda f, _: cv2.add(f, flat(80))))) == [
        ("flash_frame", "warning", 9)
    ]
    assert found(scan(pan(3) + walk(24))) == [("flash_frame", "warning", 0)]
    assert found(scan(walk(24) + pan(3))) == [("flash_frame", "warning", 24)]


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_a_picture_that_ends_before_its_sound_is_found(name, scan):
    assert found(scan(walk(48), name, sound_s=2)) == []
    assert found(scan(walk(48), name, sound_s=5, max_hold_s=4)) == []
    result = scan(walk(48), name, sound_s=5)
    assert [(f.type, f.severity) for f in result.findings] == [("picture_ends_early", "error")]
    assert result.choose(2)[-1]["frame"] == 47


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


@pytest.mark.parametrize(("name", "codec"), [("a.avi", "mpeg4"), ("a.webm", "libvpx"), ("a.mp4", "libx264")])
def test_a_frozen_photograph_is_found_through_the_shimmer_of_a_coarse_codec(scan, examples, name, codec):
    def coarse(stream):
        stream.codec_context.bit_rate, stream.codec_context.gop_size = 50_000, 12

    photo = np.asarray(Image.open(examples / "astronaut.jpg").resize((256, 256)))
    assert [f.type for f in scan([photo] * 48, name, codec=codec, prepare=coarse).findings] == ["frozen"]
    assert found(scan([photo] * 12)) == [("frozen", "warning", 0)]


def test_a_still_shot_with_sensor_noise_is_only_a_warning_and_a_brief_one_passes(scan):
    grains = np.random.default_rng(0).integers(0, 12, (48, *BLACK.shape), np.uint8)
    frames = [cv2.add(cartoon(0), grain) for grain in grains]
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


@pytest.mark.parametrize("size", [(1, 1), (2, 2), (3, 40), (40, 3), (65, 33)])
def test_any_mix_of_frames_at_any_size_gives_findings_within_the_clip(size, scan):
    rng = np.random.default_rng(size)
    kinds = [BLACK, WHITE, marked(BLACK), marked(cartoon(0)), cartoon(0) // 8, *pan(3), noise(0), noise(1)]
    shots = [cv2.resize(kinds[k], size, interpolation=cv2.INTER_NEAREST) for k in rng.integers(10, size=40)]
    frames = [shot for shot in shots for _ in range(rng.integers(1, 6))]
    result = scan(frames, "a.mkv", codec="ffv1", pix_fmt="yuv444p10le")
    timed = [finding for finding in result.findings if finding.time_s is not None]
    assert timed and all(0 <= f.time_s <= (f.end_s or f.time_s) <= result.duration_s + 0.001 for f in timed)
