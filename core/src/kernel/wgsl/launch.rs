//! How many invocations a kernel has and which each one is, and the sizes that a dispatch gives it.

use super::{Code, Expr, Index, emit, wgsl};
use crate::graph::Size;
use crate::kernel::needed::Needed;
use crate::kernel::{MAX_SIZES, MAX_WORKGROUPS, Parameter, Unsupported};

impl Code {
    /// Launches the needed workgroups, with `size` invocations each. Returns the index of the workgroup and
    /// the local index of the invocation.
    pub fn launch(&mut self, needed: &Needed, size: u32) -> (Index, Index) {
        let (group, local) = self.launch_first(needed.total, &needed.count(), size);
        (self.nth_needed(needed, &group), local)
    }

    /// Launches one independent invocation for each needed index, with at most `size` in a workgroup. Returns
    /// the invocation's index.
    pub fn launch_each(&mut self, needed: &Needed, size: u32) -> Index {
        let (total, count) = (needed.total, needed.count());
        let size = total.next_power_of_two().min(size.into());
        let (group, local) =
            self.launch_first(total.div_ceil(size), &count.divided_up(size as i64), size as u32);
        let index = group * size as i64 + local;
        if count.is_fixed() && total.is_multiple_of(size) {
            return index;
        }
        let (index, count) = (self.render(&index), self.size(&count));
        self.line(wgsl!("if ({} >= {}) {{ return; }}", index, count));
        let index = self.opaque(index, total);
        self.nth_needed(needed, &index)
    }

    /// Dispatches the first `count` of `most` workgroups.
    fn launch_first(&mut self, most: u64, count: &Size, size: u32) -> (Index, Index) {
        (self.workgroup_size, self.needed_workgroups) =
            (size, Some(count.clone()).filter(|count| !count.is_fixed()));
        let local = self.opaque(Expr::global("local"), size.into());
        if self.sliced {
            self.workgroups = [most as u32, 1, 1];
            let group = emit!(self, "{} + group.x", Parameter::FirstWorkgroup(0));
            return (self.opaque(group, most), local);
        }
        let height = most.div_ceil(MAX_WORKGROUPS);
        let width = most.div_ceil(height);
        if height > MAX_WORKGROUPS {
            self.fail(Unsupported::Index);
        }
        self.workgroups = [width as u32, height as u32, 1];
        if height == 1 {
            return (self.opaque(Expr::global("group.x"), most), local);
        }
        let group = emit!(self, "group.y * {} + group.x", width as u32);
        if width * height > most || !count.is_fixed() {
            let count = self.size(count);
            self.line(wgsl!("if ({} >= {}) {{ return; }}", group, count));
        }
        (self.opaque(group, most), local)
    }

    /// The `number`th needed index, counting from 0. Beyond the last, the result is an arbitrary index.
    pub fn nth_needed(&mut self, needed: &Needed, number: &Index) -> Index {
        let (mut rest, mut index, mut done) = (number.clone(), Index::default(), 1);
        for digit in needed.digits.iter().filter(|digit| digit.span() < needed.total) {
            let (upper, between) = self.divide(&rest, digit.stride / done);
            let (upper, limit) = (self.render(&upper), self.size(&digit.limit));
            // This never divides by zero, because nothing is launched if a limit is 0.
            let quotient = emit!(self, "{} / {}", upper, limit);
            let remainder = emit!(self, "{} - {} * {}", upper, quotient, limit);
            index = index + between * done as i64 + self.opaque(remainder, digit.size) * digit.stride as i64;
            done = digit.span();
            let quotient = self.at_most(&quotient, (needed.total / done - 1) as u32);
            rest = self.opaque(quotient, needed.total / done);
        }
        index + rest * done as i64
    }

    /// The value that `size` has at the dispatch, as the bits of an `i32`.
    pub fn size(&mut self, size: &Size) -> Expr {
        if let Some(number) = size.as_fixed() {
            return wgsl!("{}", number as u32);
        }
        let slot = self.sizes.slot(size);
        if slot >= MAX_SIZES {
            self.fail(Unsupported::Sizes);
        }
        self.reads_sizes = true;
        emit!(self, "sizes[{}][{}]", slot / 4, slot % 4)
    }

    /// The value of `size` at dispatch, as an index. It must not be negative.
    pub fn size_index(&mut self, size: &Size) -> Index {
        let value = self.size(size);
        size.as_fixed().map_or_else(
            || self.opaque(value, size.range().1.clamp(0, i32::MAX.into()) as u64 + 1),
            Index::from,
        )
    }

    /// Like [`Self::within`], on an axis of which only the first `length` count, if that is given.
    pub fn within_length(&mut self, index: &Index, size: u64, length: Option<&Size>) -> Option<Expr> {
        let Some(length) = length else { return self.within(index, size) };
        let (low, high) = self.range(index);
        self.require_u32(low - size as i64, high);
        let (value, length) = (self.render(index), self.size(length));
        Some(emit!(self, "{} < {}", value, length))
    }
}
