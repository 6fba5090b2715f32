//! Random arguments for convolutions, pooling and resampling.

use serde_json::{Value as Json, json};
use webnn_core::graph::Descriptor;

use super::Random;
use crate::case::Id;

/// One side of a window that fits its image.
#[derive(Clone, Copy)]
struct Side {
    size: u32,
    stride: u32,
    dilation: u32,
    padding: [u32; 2],
}

impl Side {
    fn dilated(self) -> u32 {
        (self.size - 1) * self.dilation + 1
    }
}

impl Random {
    pub(super) fn convolution(&mut self, x: Id, transposed: bool, nchw: bool) -> Json {
        let Descriptor { data_type, shape } = self.case.descriptor(x);
        let (channels, image) = channels_and_image(&shape, nchw);
        let groups = if self.chance(0.6) { 1 } else { self.divisor(channels) };
        let outputs =
            if groups == 1 { self.size() } else { self.size().div_ceil(groups).max(self.rng.u32(1..=2)) };
        let sides = image.map(|extent| self.side(extent, transposed));

        let layouts: &[_] =
            if transposed { &["iohw", "hwoi", "ohwi"] } else { &["oihw", "hwio", "ohwi", "ihwo"] };
        let layout = self.pick(layouts);
        let [i, o] = if transposed { [channels, outputs] } else { [channels / groups, outputs * groups] };
        let filter = self.operand(data_type, &arrange(layout, "iohw", [i, o, sides[0].size, sides[1].size]));
        let mut options = window_options(sides);
        options["groups"] = json!(groups);
        options["bias"] = json!(self.optional(data_type, &[outputs * groups]));
        options["inputLayout"] = json!(if nchw { "nchw" } else { "nhwc" });
        options["filterLayout"] = json!(layout);
        if transposed {
            let extra = sides.map(|side| self.rng.u32(..side.stride));
            let size = |at: usize| {
                let side = sides[at];
                (image[at] - 1) * side.stride + side.dilated() + extra[at] - side.padding[0] - side.padding[1]
            };
            let (name, value) = self.pick(&[("outputPadding", extra), ("outputSizes", [0, 1].map(size))]);
            options[name] = json!(value);
        }
        json!([x, filter, options])
    }

    pub(super) fn pooling(&mut self, x: Id, nchw: bool) -> Json {
        let (_, image) = channels_and_image(&self.case.descriptor(x).shape, nchw);
        let mut options = json!({});
        if self.chance(0.85) {
            let sides = image.map(|extent| self.side(extent, false));
            options = window_options(sides);
            options["windowDimensions"] = json!(sides.map(|side| side.size));
            options["outputShapeRounding"] = json!(self.pick(&["floor", "ceil"]));
            let ceil = |at: usize| {
                let side = sides[at];
                (image[at] + side.padding[0] + side.padding[1] - side.dilated()).div_ceil(side.stride) + 1
            };
            options["outputSizes"] = json!(self.chance(0.2).then(|| [0, 1].map(ceil)));
        }
        options["layout"] = json!(if nchw { "nchw" } else { "nhwc" });
        json!([x, options])
    }

    pub(super) fn resampling(&mut self, x: Id) -> Json {
        let shape = self.case.descriptor(x).shape;
        let axes = if self.rng.bool() { vec![2, 3] } else { self.permutation(4)[..2].to_vec() };
        let mut options = json!({ "mode": self.pick(&["nearest-neighbor", "linear"]), "axes": axes });
        if self.rng.bool() {
            options["sizes"] = axes.iter().map(|&axis| self.rng.u32(1..=2 * shape[axis] + 1)).collect();
        } else {
            let least = |axis: usize| if shape[axis] > 1 { 0.5 } else { 1.0 };
            options["scales"] = axes.iter().map(|&axis| self.pick(&[least(axis), 1.5, 2.0, 2.0])).collect();
        }
        json!([x, options])
    }

    fn side(&mut self, extent: u32, transposed: bool) -> Side {
        loop {
            let side = Side {
                size: self.pick(&[1, 1, 2, 3, 3, 3, 4, 5]),
                stride: self.pick(&[1, 1, 1, 2, 2, 3]),
                dilation: self.pick(&[1, 1, 1, 1, 2, 3]),
                padding: [(); 2].map(|()| self.pick(&[0, 0, 1, 1, 2, 3])),
            };
            let padding = side.padding[0] + side.padding[1];
            let fits = match transposed {
                true => (extent - 1) * side.stride + side.dilated() > padding,
                false => extent + padding >= side.dilated(),
            };
            if fits {
                return side;
            }
        }
    }
}

/// Puts `sizes`, which are in the order of the letters of `from`, in the order of those of `layout`.
pub(super) fn arrange(layout: &str, from: &str, sizes: [u32; 4]) -> Vec<u32> {
    layout.chars().map(|letter| sizes[from.find(letter).unwrap()]).collect()
}

fn channels_and_image(shape: &[u32], nchw: bool) -> (u32, [u32; 2]) {
    if nchw { (shape[1], [shape[2], shape[3]]) } else { (shape[3], [shape[1], shape[2]]) }
}

fn window_options(sides: [Side; 2]) -> Json {
    json!({
        "padding": sides.map(|side| side.padding).concat(),
        "strides": sides.map(|side| side.stride),
        "dilations": sides.map(|side| side.dilation),
    })
}
