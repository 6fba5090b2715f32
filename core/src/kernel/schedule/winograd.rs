//! Which convolutions take Winograd's method, and what that needs.

use super::transform_run;
use crate::graph::Window;
use crate::kernel::Traits;
use crate::kernel::primitive::count;

/// The largest buffer of transformed tiles. Each is written and read once, in float32, and is more than twice the
/// size of its part of the image. Beyond a device's cache, that traffic costs more than the method saves.
pub(crate) const MAX_WINOGRAD_BYTES: u64 = 32 << 20;

/// A convolution with a constant filter. The image's size is left out, so that all sizes choose the same tile
/// and share the transformed weights.
pub(crate) struct Winograd {
    pub taps: [u32; 2],
    pub window: Window,
    pub groups: u32,
    /// The channels of the input and of the result.
    pub channels: [u32; 2],
    /// Whether both the input and the filter are float16.
    pub is_float16: bool,
}

impl Winograd {
    /// The side of the tiles, if the method applies and there are channels enough to repay the transforms.
    pub fn tile(&self, traits: &Traits) -> Option<u32> {
        let is_plain = (self.taps, self.groups) == ([3, 3], 1)
            && (self.window.strides, self.window.dilations) == ([1, 1], [1, 1]);
        // With a matrix unit, direct convolution takes less time than the transforms alone.
        let has_matrices = self.is_float16 && traits.usable_matrix_unit().is_some();
        let is_wide = self.channels.iter().all(|&channels| channels >= traits.machine().winograd_channels);
        // 4x4 tiles quadruple the size of the weights, which costs too much in a network's wide layers.
        (is_plain && is_wide && !has_matrices).then_some(if count(&self.channels) <= 128 * 128 {
            4
        } else {
            2
        })
    }

    /// The rows and columns of tiles for a result of `height` by `width`.
    pub fn tiles(traits: &Traits, tile: u32, [height, width]: [u32; 2]) -> [u32; 2] {
        let columns = width.div_ceil(tile);
        [height.div_ceil(tile), columns.next_multiple_of(transform_run(traits, columns))]
    }

    /// The larger of its two buffers of tiles.
    pub fn bytes(&self, traits: &Traits, tile: u32, [batch, height, width]: [u32; 3]) -> u64 {
        let [rows, columns] = Self::tiles(traits, tile, [height, width]);
        count(&[batch, rows, columns, self.channels[0].max(self.channels[1]), tile + 2, tile + 2, 4])
    }
}
