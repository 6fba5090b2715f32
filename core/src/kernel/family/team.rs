//! Teams: groups of invocations that reduce one row together.

use super::WORKGROUP;
use crate::kernel::fused::KernelWriter;
use crate::kernel::needed::Needed;
use crate::kernel::schedule::Team;
use crate::kernel::wgsl::{Code, Expr, Index, Scalar, emit, wgsl};

/// One invocation's place in its team.
pub(super) struct Member {
    team: Team,
    local: Index,
    seat: Index,
    /// The team's row, clamped to the rows that exist.
    pub row: Index,
    /// False for the spare teams of the last workgroup, which must still reach every barrier.
    pub active: Option<Expr>,
}

/// A position in a row, and the condition that it is in range. The position is clamped, so it is always safe
/// to load.
pub(super) type Position = (Index, Option<Expr>);

impl Member {
    pub fn launch(code: &mut Code, needed: &Needed, team: Team) -> Self {
        if team.size == 1 {
            let row = code.launch_each(needed, WORKGROUP);
            return Self { team, local: Index::default(), seat: Index::default(), row, active: None };
        }
        let (teams, rows) = ((WORKGROUP / team.size).max(1), needed.total);
        let (group, local) = code.launch(&needed.in_runs(teams.into()), teams * team.size);
        let (number, seat) = code.divide(&local, team.size.into());
        let row = group * teams.into() + number;
        Self { team, local, seat, active: code.within(&row, rows), row: code.confine(&row, rows) }
    }

    /// A member of a team in a workgroup that has already been launched. The workgroup's rows are numbered
    /// from 0.
    pub fn within(code: &mut Code, local: &Index, team: Team) -> Self {
        let (row, seat) = code.divide(local, team.size.into());
        Self { team, local: local.clone(), seat, row, active: None }
    }

    /// This member's positions in a short row of `length`.
    pub fn share(&self, code: &mut Code, length: u32) -> Vec<Position> {
        let each = length.div_ceil(self.team.size);
        let run = self.team.run.min(1 << each.trailing_zeros());
        let position = |number: u32| {
            let at = self.seat.clone() * run.into()
                + i64::from(number / run * run * self.team.size + number % run);
            (code.confine(&at, length.into()), code.within(&at, length.into()))
        };
        (0..each).map(position).collect()
    }

    /// The condition that this member is the one that writes the team's result.
    pub fn leads(&self, code: &mut Code) -> Option<Expr> {
        let first = code.within(&self.seat, 1);
        code.both(self.active.clone(), first)
    }

    /// Visits this member's share of a row of `length`, a few neighbours at a time.
    pub fn walk(
        &self,
        kernel: &mut KernelWriter,
        length: u32,
        mut visit: impl FnMut(&mut KernelWriter, &[Position]),
    ) {
        let Team { size, run, unrolled, .. } = self.team;
        let stride = size * run;
        let mut step = |kernel: &mut KernelWriter, number: Index| {
            let first = number * stride.into() + self.seat.clone() * run.into();
            let positions = (0..run.into()).map(|offset: i64| first.clone() + offset);
            let positions: Vec<Position> = positions
                .filter(|position| kernel.code.range(position).0 < length.into())
                .collect::<Vec<_>>()
                .iter()
                .map(|at| (kernel.code.confine(at, length.into()), kernel.code.within(at, length.into())))
                .collect();
            visit(kernel, &positions);
        };
        let looped = if length.div_ceil(size) <= unrolled { 0 } else { length / stride };
        if looped > 0 {
            let (number, mut open) = kernel.code.begin_rolled_loop(looped);
            kernel.code.shorten(&mut open, kernel.length().map(|length| length.divided_up(stride.into())));
            step(kernel, number);
            kernel.code.end_loop(open);
        }
        for number in looped..length.div_ceil(stride) {
            step(kernel, i64::from(number).into());
        }
    }

    /// Merges the members' values, and gives the result to them all.
    pub fn combine(
        &self,
        code: &mut Code,
        mut value: Scalar,
        merge: impl Fn(&mut Code, Scalar, Scalar) -> Scalar,
    ) -> Scalar {
        let Team { size, subgroup, .. } = self.team;
        let mut distance = 1;
        while distance < subgroup.min(size) {
            let own = code.value(&value);
            let other = code.shuffle_xor(&own, distance);
            let other = Scalar::new(value.data_type, other);
            value = merge(code, value, other);
            distance *= 2;
        }
        if distance == size {
            return value;
        }
        let slots = code.shared(value.type_name(), code.workgroup_size());
        let local = code.render(&self.local);
        while distance < size {
            // Merging up to eight values per round saves most of the barriers.
            let radix = (size / distance).min(8);
            let (own, digit) = (code.value(&value), distance * (radix - 1));
            code.line(wgsl!("{}[{}] = {};", slots, local, own));
            code.barrier();
            let first = emit!(code, "{} & ~{digit}u", local);
            for other in 0..radix {
                let other_value = code.capture(wgsl!("{}[{} + {}]", slots, first, other * distance));
                let other_value = Scalar::new(value.data_type, other_value);
                value = if other == 0 { other_value } else { merge(code, value, other_value) };
            }
            code.barrier();
            distance *= radix;
        }
        value
    }
}
