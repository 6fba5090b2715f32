"""Checks the pixels of the FFmpeg example against NumPy and ONNX Runtime's CPU provider.

Usage: check_ffmpeg.py FFMPEG-FILTER FFMPEG
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray

Image = NDArray[np.float64]

WIDTH, HEIGHT, FRAMES = 96, 54, 6
RED, BLUE = 0.2126, 0.0722
# From RGB to the codes of Y, Cb and Cr in BT.709's limited range.
LUMA = np.array([RED, 1 - RED - BLUE, BLUE])
ENCODING = np.array(
    [219 * LUMA, 112 * (np.eye(3)[2] - LUMA) / (1 - BLUE), 112 * (np.eye(3)[0] - LUMA) / (1 - RED)]
)
ZEROS = np.array([16, 128, 128])
# The rounding to a code, and a little for float32.
TOLERANCE = 0.51

MODEL = """
<ir_version: 8, opset_import: ["" : 17]>
upscale (float[1, 3, height, width] x) => (float[1, 3, ?, ?] y) {
    features = Conv<pads = [1, 1, 1, 1]>(x, first)
    active = Relu(features)
    phases = Conv<pads = [1, 1, 1, 1]>(active, second)
    large = DepthToSpace<blocksize = 2>(phases)
    y = Sigmoid(large)
}
"""


def make_model() -> bytes:
    model, random = onnx.parser.parse_model(MODEL), np.random.default_rng(0)
    for name, shape in [("first", (8, 3, 3, 3)), ("second", (12, 8, 3, 3))]:
        weights = random.normal(0, 0.25, shape).astype(np.float32)
        model.graph.initializer.append(onnx.numpy_helper.from_array(weights, name))
    return bytes(model.SerializeToString())


def interpolate(plane: Image, positions: Image, axis: int) -> Image:
    return np.apply_along_axis(lambda line: np.interp(positions, np.arange(len(line)), line), axis, plane)


def to_rgb(nv12: Image) -> Image:
    """A chroma sample lies on the left of its four pixels, between their rows."""
    chroma = nv12[HEIGHT:].reshape(HEIGHT // 2, WIDTH // 2, 2)
    chroma = interpolate(interpolate(chroma, np.arange(WIDTH) / 2, 1), (np.arange(HEIGHT) - 0.5) / 2, 0)
    return np.asarray((np.dstack([nv12[:HEIGHT], chroma]) - ZEROS) @ np.linalg.inv(ENCODING).T)


def to_nv12(rgb: Image) -> Image:
    codes = rgb @ ENCODING.T + ZEROS
    rows = np.pad((codes[::2, :, 1:] + codes[1::2, :, 1:]) / 2, [(0, 0), (1, 0), (0, 0)], "edge")
    chroma = (rows[:, :-1:2] + 2 * rows[:, 1::2] + rows[:, 2::2]) / 4
    return np.vstack([codes[..., 0], chroma.reshape(len(chroma), -1)])


def main(example: str, ffmpeg: str, folder: Path) -> None:
    model, video, decoded, filtered = (
        folder / name for name in ["model.onnx", "in.mp4", "in.nv12", "out.nv12"]
    )
    model.write_bytes(make_model())
    pattern = ["-f", "lavfi", "-i", f"testsrc2=s={WIDTH}x{HEIGHT}", "-frames", str(FRAMES)]
    subprocess.run([ffmpeg, "-v", "error", *pattern, "-c", "mpeg4", "-q", "2", video], check=True)
    subprocess.run(
        [ffmpeg, "-v", "error", "-i", video, "-f", "rawvideo", "-pix_fmt", "nv12", decoded], check=True
    )

    session = onnxruntime.InferenceSession(model)
    expected = []
    for frame in np.fromfile(decoded, np.uint8).reshape(FRAMES, -1, WIDTH).astype(np.float64):
        [result] = session.run(None, {"x": to_rgb(frame).transpose(2, 0, 1)[None].astype(np.float32)})
        expected.append(to_nv12(result[0].transpose(1, 2, 0)))

    for options in ["disable_multiplane=0", "disable_multiplane=1"]:
        subprocess.run([example, model, video, filtered, options], check=True)
        error = np.abs(np.fromfile(filtered, np.uint8) - np.ravel(expected)).max()
        print(f"{options}: the largest difference is {error:.3f} of a code")
        if not error <= TOLERANCE:
            sys.exit(f"that is more than {TOLERANCE}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(sys.argv[1], sys.argv[2], Path(temporary))
