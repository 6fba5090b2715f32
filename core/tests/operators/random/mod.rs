//! Seeded generators of valid graphs and their data.

mod kernels;
mod large;
mod operators;
mod patterns;
mod windows;

use fastrand::Rng;
pub use kernels::KERNELS;
pub use patterns::PATTERNS;
use serde_json::{Value as Json, json};
use webnn_core::graph::{DataType, DataTypes, Descriptor, Number, OPERATORS, OperandLimits, Signature};

use crate::case::{Case, Id, Problem, pack};

/// Nothing is built on a result with more elements, so that the reference stays quick.
const LARGE: u64 = 1500;

/// Sizes on and around the edges of vectors, subgroups and tiles.
const EDGES: [u32; 20] = [1, 2, 3, 4, 5, 7, 8, 9, 12, 15, 16, 17, 24, 31, 32, 33, 48, 63, 64, 65];

pub struct Random {
    case: Case,
    rng: Rng,
    /// The operands that later operators may share.
    pool: Vec<Id>,
    /// The results that an output may be.
    results: Vec<Id>,
    /// Whether new dimensions come from [`EDGES`] rather than being tiny.
    medium: bool,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        Self {
            case: Case::new(),
            rng: Rng::with_seed(seed),
            pool: Vec::new(),
            results: Vec::new(),
            medium: false,
        }
    }

    /// One operator on `data_type`.
    pub fn single(mut self, operator: &str, data_type: DataType) -> Problem {
        let limits = main_operand(operator);
        let rank = self.rng.usize(limits.min_rank..=limits.max_rank);
        let shape = self.shape(rank);
        let x = self.leaf(data_type, &shape, false);
        let outputs = self.apply(operator, x);
        self.case.finish(&outputs, &[])
    }

    /// Several operators, which share operands and expose intermediates. Some outputs are states.
    pub fn graph(mut self) -> Problem {
        let rank = if self.chance(0.2) { self.rng.usize(0..=8) } else { self.rng.usize(1..=4) };
        let (data_type, shape) = (self.data_type(main_operand("identity").data_types), self.shape(rank));
        let constant = self.chance(0.1);
        let mut last = vec![self.leaf(data_type, &shape, constant)];
        let mut outputs = Vec::new();
        for _ in 0..self.rng.usize(2..=9) {
            let mut x = self.pick(&last);
            if self.chance(0.2) || self.case.descriptor(x).element_count() > LARGE {
                outputs.extend(last.iter().filter(|id| self.results.contains(id)));
                x = self.pool[self.rng.usize(..self.pool.len())];
            }
            let operator = self.operator_for(x);
            let x = self.conform(x, main_operand(operator));
            last = self.apply(operator, x);
        }
        outputs.extend(last);
        self.finish(outputs)
    }

    fn finish(mut self, mut outputs: Vec<Id>) -> Problem {
        outputs.extend(self.results.clone().into_iter().filter(|_| self.chance(0.12)));
        let mut states: Vec<(Id, Id)> = Vec::new();
        for input in self.pool.iter().copied().filter(|&id| self.case.is_input(id)) {
            let free = |&output: &Id| states.iter().all(|state| state.1 != output);
            let alike = |&output: &Id| self.case.descriptor(output) == self.case.descriptor(input);
            let output = outputs.iter().copied().filter(free).find(alike).filter(|_| self.rng.u8(..4) == 0);
            states.extend(output.map(|output| (input, output)));
        }
        self.case.finish(&outputs, &states)
    }

    /// Mostly one that takes the data type of `x`. Movement is favoured, since it composes in most ways.
    fn operator_for(&mut self, x: Id) -> &'static str {
        const FAVOURED: &str =
            "reshape transpose slice concat split expand pad reverse tile gather add mul cast";
        let data_type = self.case.descriptor(x).data_type;
        loop {
            let favoured: Vec<_> = FAVOURED.split(' ').collect();
            let operator = if self.chance(0.35) { self.pick(&favoured) } else { self.pick(&OPERATORS).0 };
            if main_operand(operator).data_types.contains(data_type)
                || data_type.bits() > 4 && self.chance(0.15)
            {
                return operator;
            }
        }
    }

    /// Casts and reshapes `x` until it is within `limits`.
    fn conform(&mut self, mut x: Id, limits: &OperandLimits) -> Id {
        let descriptor = self.case.descriptor(x);
        if !limits.data_types.contains(descriptor.data_type) {
            let allowed: Vec<_> = limits.data_types.iter().filter(|each| each.bits() > 4).collect();
            let data_type = self.pick(&allowed);
            x = self.call("cast", json!([x, data_type.name()]));
        }
        let rank = descriptor.rank().clamp(limits.min_rank, limits.max_rank);
        if rank != descriptor.rank() {
            let shape = self.factors(descriptor.element_count() as u32, rank);
            x = self.call("reshape", json!([x, shape]));
        }
        x
    }

    fn call_many(&mut self, operator: &str, arguments: Json) -> Vec<Id> {
        let results = self.case.call_many(operator, arguments);
        self.pool.extend(results.iter().filter(|&&id| self.case.descriptor(id).element_count() <= LARGE));
        self.results.extend(&results);
        results
    }

    fn call(&mut self, operator: &str, arguments: Json) -> Id {
        self.call_many(operator, arguments)[0]
    }

    /// Another operand for an operator: shared, new, or the result of something that may fuse into it.
    fn operand(&mut self, data_type: DataType, shape: &[u32]) -> Id {
        let descriptor = Descriptor::new(data_type, shape);
        let alike: Vec<_> =
            self.pool.iter().copied().filter(|&id| self.case.descriptor(id) == descriptor).collect();
        let constant = self.rng.bool();
        match self.rng.u8(..16) {
            0..6 if !alike.is_empty() => self.pick(&alike),
            6 => {
                let reversed: Vec<_> = shape.iter().rev().copied().collect();
                let source = self.leaf(data_type, &reversed, constant);
                self.call("transpose", json!([source]))
            }
            7 if data_type.bits() > 4 => {
                let source = self.leaf(data_type, shape, constant);
                self.call("add", json!([source, source]))
            }
            _ => self.leaf(data_type, shape, constant),
        }
    }

    fn optional(&mut self, data_type: DataType, shape: &[u32]) -> Option<Id> {
        self.chance(0.6).then(|| self.operand(data_type, shape))
    }

    /// An operand that broadcasts to `shape`.
    fn broadcast_operand(&mut self, data_type: DataType, shape: &[u32]) -> Id {
        let mut shape = shape.to_vec();
        if self.chance(0.6) {
            shape.drain(..self.rng.usize(..=shape.len()));
            shape.iter_mut().filter(|_| self.rng.u8(..3) == 0).for_each(|size| *size = 1);
        }
        self.operand(data_type, &shape)
    }

    /// Floats are continuous or on a grid that makes ties; integers are small or over the full range.
    fn leaf(&mut self, data_type: DataType, shape: &[u32], constant: bool) -> Id {
        let coarse = self.chance(0.3);
        let id = self.leaf_of(data_type, shape, constant, |rng| number(rng, data_type, coarse));
        self.pool.push(id);
        id
    }

    fn leaf_of(
        &mut self,
        data_type: DataType,
        shape: &[u32],
        constant: bool,
        mut f: impl FnMut(&mut Rng) -> Number,
    ) -> Id {
        let descriptor = Descriptor::new(data_type, shape);
        let bytes = pack(data_type, (0..descriptor.element_count()).map(|_| f(&mut self.rng)));
        self.case.leaf(descriptor, bytes, constant)
    }

    /// Floats between `low` and `high`.
    fn between(&mut self, data_type: DataType, shape: &[u32], constant: bool, [low, high]: [f64; 2]) -> Id {
        self.leaf_of(data_type, shape, constant, |rng| Number::Float(low + (high - low) * rng.f64()))
    }

    fn data_type(&mut self, allowed: DataTypes) -> DataType {
        let preferred = self.pick(&[DataType::Float32, DataType::Float32, DataType::Float16]);
        if allowed.contains(preferred) && self.chance(0.55) {
            preferred
        } else {
            self.pick(&allowed.iter().collect::<Vec<_>>())
        }
    }

    fn size(&mut self) -> u32 {
        if self.medium { self.pick(&EDGES) } else { self.rng.u32(1..=5) }
    }

    /// A shape of a few hundred elements at most.
    fn shape(&mut self, rank: usize) -> Vec<u32> {
        let (mut shape, mut room) = (Vec::new(), 400);
        for _ in 0..rank {
            let size =
                if rank <= 2 { self.pick(&EDGES) } else { self.rng.u32(1..=if rank <= 4 { 8 } else { 3 }) };
            shape.push(size.min(room));
            room /= size.min(room);
        }
        self.rng.shuffle(&mut shape);
        shape
    }

    /// A shape of `rank` with `count` elements.
    fn factors(&mut self, mut count: u32, rank: usize) -> Vec<u32> {
        let mut shape = vec![1; rank];
        while count > 1 {
            let prime = (2..=count).find(|&factor| count.is_multiple_of(factor)).unwrap();
            shape[self.rng.usize(..rank)] *= prime;
            count /= prime;
        }
        shape
    }

    fn divisor(&mut self, size: u32) -> u32 {
        self.pick(&(1..=size).filter(|&each| size.is_multiple_of(each)).collect::<Vec<_>>())
    }

    fn permutation(&mut self, rank: usize) -> Vec<usize> {
        let mut axes: Vec<_> = (0..rank).collect();
        self.rng.shuffle(&mut axes);
        axes
    }

    /// Some axes, in any order.
    fn axes(&mut self, rank: usize) -> Vec<usize> {
        self.permutation(rank).into_iter().filter(|_| self.rng.bool()).collect()
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn chance(&mut self, probability: f64) -> bool {
        self.rng.f64() < probability
    }
}

/// The operand whose data type and shape the others follow.
pub fn main_operand(operator: &str) -> &'static OperandLimits {
    &Signature::of(operator).unwrap().inputs[usize::from(operator == "where")]
}

fn number(rng: &mut Rng, data_type: DataType, coarse: bool) -> Number {
    let value = match (data_type.integer_range(), coarse) {
        (None, true) => return Number::Float(f64::from(rng.i8(-6..=6)) / 2.0),
        (None, false) => return Number::Float(4.0 * rng.f64() - 2.0),
        (Some((least, _)), true) => rng.i128(least.max(-4)..=4),
        (Some((least, greatest)), false) => match rng.u8(..8) {
            0 => least + rng.i128(0..2),
            1 => greatest - rng.i128(0..2),
            2 => rng.i128(least.max(-2)..=2),
            3 | 4 => rng.i128(least..=greatest) >> rng.u32(..data_type.bits()),
            _ => rng.i128(least..=greatest),
        },
    };
    if value < 0 { Number::Int(value as i64) } else { Number::Uint(value as u64) }
}
