import shutil
import subprocess

import av
import numpy as np
import pytest

from shotdex.media.decode import frames
from shotdex.media.frame import Display, Frame
from shotdex.media.probe import probe

COLOURS = np.array(
    [(230, 120, 20), (20, 200, 60), (40, 60, 220), (200, 30, 160), (128, 128, 128), (12, 12, 12)]
)
BARS = np.tile(COLOURS.repeat(16, axis=0), (16, 1, 1)).astype(np.uint8)


def colours_of(rgb):
    return rgb[8, 8::16].astype(int)


def shown(values, bits=8, **tags):
    """Of a picture whose bars have these three code values each."""
    planes = np.tile(np.round(values).repeat(16, axis=0), (16, 1, 1))
    pixels = "yuv444p" if bits == 8 else f"yuv444p{bits}le"
    picture = av.VideoFrame(96, 16, pixels)
    for number, plane in enumerate(picture.planes):
        stored = np.ndarray((16, plane.line_size // -(-bits // 8)), f"<u{-(-bits // 8)}", plane)
        stored[:, :96] = planes[..., number]
    for name, value in tags.items():
        setattr(picture, name, value)
    return colours_of(Display(picture).rgb(picture, (96, 16)))


def ycbcr(kr, kb):
    r, g, b = COLOURS.T / 255
    y = kr * r + (1 - kr - kb) * g + kb * b
    return np.c_[16 + 219 * y, 128 + 112 * (b - y) / (1 - kb), 128 + 112 * (r - y) / (1 - kr)]


@pytest.mark.parametrize(
    ("size", "tag", "weights"),
    [
        ((1280, 720), 2, (0.2126, 0.0722)),
        ((720, 1280), 2, (0.2126, 0.0722)),
        ((1280, 536), 2, (0.2126, 0.0722)),
        ((1024, 576), 2, (0.299, 0.114)),
        ((480, 720), 2, (0.299, 0.114)),
        ((1280, 720), 6, (0.299, 0.114)),
        ((320, 240), 1, (0.2126, 0.0722)),
        ((320, 240), 3, (0.299, 0.114)),  # reserved
    ],
)
def test_an_untagged_picture_has_the_matrix_of_its_size(size, tag, weights):
    planes = np.round(ycbcr(*weights)[0])[:, None, None] * np.ones(size[::-1])
    picture = av.VideoFrame.from_ndarray(planes.astype(np.uint8), "yuv444p")
    picture.colorspace = tag
    assert Display(picture).rgb(picture, (8, 8))[4, 4].tolist() == pytest.approx(COLOURS[0], abs=2)


@pytest.mark.parametrize("is_full", [False, True])
@pytest.mark.parametrize(("matrix", "bits"), [(8, 8), (8, 10), (16, 10), (17, 9)])
def test_ycgco_by_its_formulas(matrix, bits, is_full):
    r, g, b = COLOURS.T if is_full else 16 + COLOURS.T * 219 / 255
    if matrix == 8:
        values = np.c_[g / 2 + (r + b) / 4, g / 2 - (r + b) / 4, (r - b) / 2] * 2 ** (bits - 8)
    else:
        values = np.c_[g / 2 + (r + b) / 4, g - (r + b) / 2, r - b]
    values[:, 1:] += 2 ** (bits - 1)
    found = shown(values, bits, colorspace=matrix, color_range=1 + is_full)
    assert np.abs(found - COLOURS).max() <= 2


def test_constant_luminance_by_the_formulas_of_bt2020():
    signal = COLOURS / 255
    light = np.where(signal < 0.081, signal / 4.5, ((signal + 0.099) / 1.099) ** (1 / 0.45))
    y = light @ [0.2627, 0.6780, 0.0593]
    y = np.where(y < 0.018, 4.5 * y, 1.099 * y**0.45 - 0.099)
    blue, red = signal[:, 2] - y, signal[:, 0] - y
    blue, red = blue / np.where(blue <= 0, 1.9404, 1.5816), red / np.where(red <= 0, 1.7184, 0.9936)
    values = 4 * np.c_[16 + 219 * y, 128 + 224 * blue, 128 + 224 * red]
    assert np.abs(shown(values, 10, colorspace=10) - COLOURS).max() <= 2


def test_ydzdx_by_its_formulas():
    x, y, z = COLOURS.T / 255
    values = np.c_[219 * y, 112 * (0.986566 * z - y), 112 * (x - 0.991902 * y)]
    assert np.abs(shown(4 * np.add(values, (16, 128, 128)), 10, colorspace=11) - COLOURS).max() <= 2


def has_zscale():
    command = ["ffmpeg", "-hide_banner", "-filters"]
    return shutil.which("ffmpeg") and b"zscale" in subprocess.check_output(command)


@pytest.mark.parametrize(
    ("matrix", "primaries", "transfer"),
    [
        ("ycgco", "bt709", "bt709"),
        ("bt2020nc", "bt2020", "bt709"),
        ("chroma-derived-nc", "smpte432", "bt709"),
        ("chroma-derived-c", "bt709", "bt709"),
        ("ictcp", "bt2020", "smpte2084"),
    ],
)
def test_what_zscale_made_gets_its_colours_back(tmp_path, matrix, primaries, transfer):
    if not has_zscale():
        pytest.skip("needs ffmpeg with zscale")

    def through(matrix):
        into = f"zscale=tin=bt709:pin=bt709:m={matrix}:p={primaries}:t={transfer}:r=tv:npl=203"
        command = f"""ffmpeg -v error -f rawvideo -pix_fmt rgb24 -s 96x16 -i - -c:v ffv1
            -vf format=gbrp,{into},format=yuv444p12le -colorspace {matrix} {matrix}.mkv"""
        subprocess.run(command.split(), input=BARS.tobytes(), cwd=tmp_path, check=True)
        path = tmp_path / f"{matrix}.mkv"
        return colours_of(next(frames(path, probe(path))).rgb(96))

    # HDR is tone-mapped, so it is compared with the same light under the usual matrix.
    expected = COLOURS if transfer == "bt709" else through("bt2020nc")
    if matrix == "chroma-derived-c":  # zscale gets light by a display's curve, not the camera's
        light = (COLOURS / 255) ** 2.4
        expected = 255 * np.where(light < 0.018, 4.5 * light, 1.099 * light**0.45 - 0.099)
    assert np.abs(through(matrix) - expected).max() <= 5


@pytest.mark.parametrize("pixels", ["yuv420p", "yuv422p12le"])
@pytest.mark.parametrize("matrix", [3, 8, *range(10, 18)])
def test_every_matrix_that_the_scaler_refuses_gives_every_view(matrix, pixels):
    picture = av.VideoFrame.from_ndarray(BARS, "rgb24").reformat(format=pixels)
    picture.colorspace = matrix
    frame = Frame(picture, 0, 0, Display(picture))
    assert frame.yuv()[0].shape == frame.grey(96).shape == frame.rgb(96).shape[:2] == (16, 96)
    assert np.ptp(colours_of(frame.rgb(96))[4]) <= 4  # grey stays grey
