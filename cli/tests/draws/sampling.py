"""Resizing, sampling and Fourier transforms."""

import numpy as np

from .draw import contributed, draws

TRANSFORMS = ["half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric", "tf_crop_and_resize"]
SCALES = [1 / 3, 2 / 3, 0.1, 0.3, 0.5, 0.6, 0.7, 1, 1.05, 1.1, 1.2, 4 / 3, 1.5, 5 / 3, 2, 7 / 3, 3]


def resized(d):
    """The shape of an input, and the axes to resize: those of an image or a volume, in either layout."""
    rank, axes = d.pick((4, [2, 3]), (4, [2, 3]), (4, [1, 2]), (2, [0, 1]), (3, [0, 1, 2]), (5, [2, 3, 4]))
    return [d.int(2, 30 if len(axes) == 2 else 9) if n in axes else d.int(1, 2) for n in range(rank)], axes


def image(d, shape):
    x = d.array(shape, d.pick("f4", "f4", "f2", "u1", "u1", "i1", "i4"))
    # A flat area shows whether the weights add up to a hair less than 1.
    return x if d.chance(0.8) else np.full_like(x, 100)


@draws("Upsample")
def upsample(d):
    shape, axes = resized(d)
    scales = np.float32([d.pick(*SCALES[SCALES.index(1) :]) if n in axes else 1 for n in range(len(shape))])
    return d.node(image(d, shape), scales=scales, mode=d.pick("nearest", "linear"))


@draws("Resize")
def resize(d):
    (shape, axes), mode = resized(d), d.pick("nearest", "linear", "cubic" if d.opset >= 11 else "nearest")
    extra = ["half_pixel_symmetric"] * (d.opset >= 19) + ["tf_half_pixel_for_nn"] * (d.opset < 13)
    named = {"mode": mode, "coordinate_transformation_mode": d.pick(None, *TRANSFORMS, *extra)}
    listed = named["axes"] = d.maybe(axes) if d.opset >= 18 else None
    listed = listed or range(len(shape))
    if d.opset < 11 or d.chance():
        named["scales"] = np.float32([d.pick(*SCALES) if n in axes else 1 for n in listed])
    else:
        named["sizes"] = [d.int(1, 2 * shape[n]) if n in axes else shape[n] for n in listed]
        named["scales"] = np.float32([]) if d.opset < 13 else None
        named["keep_aspect_ratio_policy"] = (
            d.pick(None, "not_larger", "not_smaller") if named["axes"] else None
        )
    if named["coordinate_transformation_mode"] == "tf_crop_and_resize":
        starts = [d.pick(-0.2, 0, 0.1, 0.4) if n in axes else 0 for n in listed]
        ends = [d.pick(0.6, 0.9, 1, 1.3) if n in axes else 1 for n in listed]
        named |= {"roi": np.float32(starts + ends), "extrapolation_value": d.maybe(7.0)}
    elif d.opset < 13:
        named["roi"] = np.float32([])
    if mode == "nearest":
        named["nearest_mode"] = d.pick(None, "round_prefer_ceil", "floor", "ceil")
    else:
        named["antialias"] = d.maybe(1, 0.3)
    if mode == "cubic":
        named |= {"cubic_coeff_a": d.maybe(-0.5), "exclude_outside": d.flag()}
    x = image(d, shape)
    # With channels last, ONNX Runtime's filters extrapolate the wrong elements, and skip an axis whose
    # size stays.
    may_stay = "scales" in named and any(1 < scale < 1.5 for scale in np.ravel(named["scales"]) if scale)
    if axes == [1, 2] and (
        "extrapolation_value" in named or may_stay or named.get("keep_aspect_ratio_policy")
    ):
        named |= {"antialias": None, "mode": "linear", "exclude_outside": None} if mode != "nearest" else {}
    if x.dtype.kind != "f" and (mode == "cubic" or (named.get("antialias") and d.opset >= 18)):
        # It rounds with weights of float32, and clamps int8 to the range of uint8.
        return d.node(x.view("u1") if x.itemsize == 1 else x, ties=0.01, **named)
    return d.node(x, **named)


@draws("GridSample")
@contributed("GridSample")
def grid_sample(d):
    is_early = d.opset < 20 or d.domain
    rank = 2 if is_early else d.pick(2, 2, 3)
    modes = ["bilinear", "nearest", "bicubic"] if is_early else ["linear", "nearest", "cubic"]
    x, grid = (
        d.array([2, 2, *d.ints(1, 6, rank)]),
        d.array([2, *d.ints(1, 4, rank), rank], scale=d.pick(1, 3)),
    )
    padding = d.pick(None, "border", "reflection")
    return d.node(x, grid, mode=d.pick(None, *modes), padding_mode=padding, align_corners=d.flag())


@draws("AffineGrid")
def affine_grid(d):
    rank = d.int(2, 3)
    return d.node(d.array([2, rank, rank + 1]), size=[2, 1, *d.ints(2, 5, rank)], align_corners=d.flag())


@draws("BlackmanWindow HammingWindow HannWindow")
def window(d):
    return d.node(np.array(d.int(3, 40), d.dtype()), periodic=d.flag())


@draws("DFT")
def dft(d):
    x = d.array([d.int(1, 2), *d.ints(2, 9, d.int(1, 2)), d.int(1, 2)])
    length, axis = d.maybe(d.int(2, 12)), d.maybe(d.int(1, x.ndim - 2))
    inverse, onesided = d.pick((None, None), (0, 1), (1, 0), (1, 1))
    # ONNX Runtime differs from ONNX's reference for a half spectrum that does not suit the length.
    length = None if inverse and onesided else length
    return d.node(x, dft_length=length, axis=axis, inverse=inverse, onesided=onesided)


@draws("STFT")
def stft(d):
    x, length = d.array([d.int(1, 2), d.int(16, 40), d.pick(1, 1, 2)]), d.int(2, 16)
    frames = {"frame_step": d.int(1, 7), "window": d.maybe(d.array([length])), "frame_length": length}
    return d.node(x, onesided=d.flag(), **frames)
