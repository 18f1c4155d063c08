import socket
from fractions import Fraction

import av
import numpy as np
import pillow_heif
import pytest
from PIL import Image

from forge_vss_verifier_suite.domain.errors import MediaError
from forge_vss_verifier_suite.media import video
from forge_vss_verifier_suite.media.video import is_clip, open_clip
from tests.support.clips import FPS, HEIGHT, WIDTH, cartoon, pan, walk, write

KINDS = {
    "a.mp4": {},
    "front-index.mp4": {"container": {"movflags": "faststart"}},
    "fragments.mp4": {"container": {"movflags": "frag_keyframe+empty_moov"}},
    "deep.mkv": {"pix_fmt": "yuv420p10le"},
    "a.webm": {"codec": "libvpx"},
    "live.webm": {"codec": "libvpx", "container": {"live": "1"}},
    "a.avi": {},
    "a.flv": {},
    "a.ts": {},
    "rgb.mov": {"codec": "png", "pix_fmt": "rgb24"},
    "a.gif": {},
    "a.webp": {},
    "a.png": {},
}


def distance(frame, expected):
    return np.abs(frame.picture().pixels.astype(int) - expected).mean()


def refusal(path):
    with pytest.raises(MediaError) as caught, open_clip(path) as clip:
        list(clip.frames())
    return caught.value


@pytest.mark.parametrize("name", [*KINDS, "a.h264"])
def test_every_frame_comes_in_order_at_its_time(name, tmp_path):
    frames = pan(12, speed=8)
    with open_clip(write(tmp_path / name, frames, **KINDS.get(name, {}))) as clip:
        read = list(clip.frames())
    interval_s = 0.04 if name in ("a.gif", "a.webp", "a.png") else 1 / FPS
    assert [frame.time_s for frame in read] == pytest.approx(np.arange(12) * interval_s, abs=0.002)
    assert max(map(distance, read, frames)) < 12


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_tags_that_are_not_valid_text_are_no_obstacle(name, tmp_path):
    def tag(stream):
        stream.metadata["title"] = stream.container.metadata["comment"] = "cafe au lait"

    path = write(tmp_path / name, walk(3), prepare=tag)
    assert b"cafe au lait" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"cafe au lait", b"caf\xe9 \xff\xfe lait"))
    with open_clip(path) as clip:
        assert len(list(clip.frames())) == 3


def test_a_variable_frame_rate_keeps_its_true_times(tmp_path):
    times_ms = [0, 330, 360, 400, 1500, 1540]
    with open_clip(write(tmp_path / "a.mp4", walk(6), times_ms=times_ms)) as clip:
        assert [round(frame.time_s * 1000) for frame in clip.frames()] == times_ms
        assert [frame.time_s for frame in clip.frames_at([0.2, 1.4, 1.5, 9])] == pytest.approx(
            [0, 0.4, 1.5, 1.54]
        )


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_frames_far_into_a_clip_are_found_again(name, tmp_path):
    frames = pan(100, speed=8)
    with open_clip(write(tmp_path / name, frames, times_ms=list(range(0, 50_000, 500)))) as clip:
        for index, frame in zip((1, 47, 48, 99), clip.frames_at([0.5, 23.5, 24.2, 49.5]), strict=True):
            assert frame.time_s == pytest.approx(index / 2)
            assert distance(frame, frames[index]) < 12


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("quarters", range(4))
def test_a_display_matrix_sets_the_frames_upright(quarters, mirrored, tmp_path):
    stored = np.rot90(np.fliplr(cartoon(0)) if mirrored else cartoon(0), -quarters)
    path = write(
        tmp_path / "a.mp4", [stored], prepare=lambda s: s.set_display_rotation(90 * quarters, mirrored)
    )
    with open_clip(path) as clip:
        [frame] = clip.frames()
    assert frame.size == (WIDTH, HEIGHT)
    assert distance(frame, cartoon(0)) < 4


def test_pixels_that_are_not_square_are_stretched(tmp_path):
    def anamorphic(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    with open_clip(write(tmp_path / "a.mp4", [cartoon(0)[:, ::2]], prepare=anamorphic)) as clip:
        assert distance(next(clip.frames()), cartoon(0)) < 4


def test_pq_video_is_mapped_to_ordinary_dynamic_range(tmp_path):
    def pq(stream):
        stream.codec_context.color_trc, stream.codec_context.color_primaries = 16, 9

    paper_white = np.full((HEIGHT, WIDTH, 3), 148, np.uint8)
    with open_clip(write(tmp_path / "a.mp4", [paper_white], prepare=pq)) as clip:
        assert next(clip.frames()).picture().pixels.min() > 200


def test_transparent_video_lies_over_white(tmp_path):
    clear = np.zeros((HEIGHT, WIDTH, 4), np.uint8)
    with open_clip(write(tmp_path / "a.mov", [clear], codec="png", pix_fmt="rgba")) as clip:
        assert distance(next(clip.frames()), 255) == 0


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("share", [0.51, 0.97])
def test_a_cut_off_file_is_an_error(name, share, tmp_path):
    path = write(tmp_path / name, pan(30, speed=8), **KINDS[name])
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    assert "cut off" in refusal(path).message


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "aac"), ("a.wav", "pcm_s16le"), ("a.mp3", "mp3")])
def test_sound_alone_is_an_error(name, codec, tmp_path):
    with av.open(tmp_path / name, "w") as output:
        stream = output.add_stream(codec, 44100, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 44100), np.int16), layout="mono")
        silence.sample_rate = 44100
        output.mux([*stream.encode(silence), *stream.encode()])
    assert "sound but no picture" in refusal(tmp_path / name).message


@pytest.mark.parametrize("name", ["list.m3u8", "list.mp4"])
@pytest.mark.parametrize(
    "playlist",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile '{}'\n",
    ],
)
def test_a_playlist_is_refused_and_not_followed(playlist, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "part.ts", walk(6))
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        for target in ("part.ts", f"http://127.0.0.1:{server.getsockname()[1]}/part.ts"):
            (tmp_path / name).write_text(playlist.format(target))
            assert "playlist" in refusal(tmp_path / name).message
        with pytest.raises(BlockingIOError):
            server.accept()


def test_other_files_name_what_they_are(tmp_path):
    pillow_heif.from_pillow(Image.fromarray(cartoon(0))).save(tmp_path / "still.heic")
    assert refusal(tmp_path / "still.heic").reason == "video_is_still"
    Image.fromarray(cartoon(0)).save(tmp_path / "still.jpg")
    (tmp_path / "notes.mp4").write_text("words\n" * 99)
    (tmp_path / "empty.mp4").touch()
    assert refusal(tmp_path / "still.jpg").reason == "video_is_still"
    assert "not a video" in refusal(tmp_path / "notes.mp4").message
    assert refusal(tmp_path / "empty.mp4").reason == "video_unreadable"
    assert "does not exist" in refusal(tmp_path / "missing.mp4").message


@pytest.mark.parametrize("name", KINDS)
def test_a_clip_is_told_from_a_still_by_its_content(name, tmp_path):
    path = write(tmp_path / name, walk(3), **KINDS[name])
    assert is_clip(path) and is_clip(path.read_bytes())


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.gif", "a.webp", "a.tiff", "a.heic"])
def test_stills_and_other_files_are_no_clips(name, tmp_path):
    image = Image.fromarray(cartoon(0))
    (pillow_heif.from_pillow(image) if name == "a.heic" else image).save(tmp_path / name)
    assert not any(map(is_clip, (tmp_path / name, tmp_path / "missing.mp4", tmp_path, b"", b"words" * 99)))


def test_oversized_frames_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(video, "MAX_FRAME_PIXELS", 1000)
    assert refusal(write(tmp_path / "a.mp4", walk(2))).reason == "video_too_large"
