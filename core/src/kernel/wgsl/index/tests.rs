//! Shaders run without bounds checks, so a wrong range here is an access out of bounds on a user's device.
//!
//! Random calculations are done twice: symbolically, and on plain integers at many points. The WGSL that
//! the first way writes is parsed by naga and evaluated in wrapping `u32`, as a device would.

use naga::{BinaryOperator, Expression, Function, Handle, Literal, MathFunction, Statement};
use proptest::prelude::*;

use super::*;
use crate::kernel::needed::Needed;
use crate::kernel::{DeviceClass, Target, Template, Traits};

fn new_code() -> Code {
    Code::new(&Traits::new(Target::baseline(DeviceClass::Gpu)), false)
}

/// One step of a calculation. Its operands are picked among the earlier results.
#[derive(Clone, Debug)]
enum IndexStep {
    /// `a * factor + b`.
    Combine {
        a: usize,
        factor: i64,
        b: usize,
    },
    Offset(usize, i64),
    Divide(usize, u64),
    Confine(usize, u64),
    Within(usize, u64),
    /// Splits a position into coordinates, and joins them again.
    Reshape(usize, Vec<u32>),
}

fn size() -> impl Strategy<Value = u64> {
    prop_oneof![6 => 1..=16u64, 3 => (0..8u32, 1..=7u64).prop_map(|(shift, odd)| odd << shift), 1 => 1..1u64 << 31]
}

fn operation() -> impl Strategy<Value = IndexStep> {
    let pick = || 0..64usize;
    let signed =
        || (size(), 0..4).prop_map(|(size, sign)| if sign == 0 { -(size as i64) } else { size as i64 });
    prop_oneof![
        3 => (pick(), signed(), pick()).prop_map(|(a, factor, b)| IndexStep::Combine { a, factor, b }),
        1 => (pick(), signed()).prop_map(|(a, offset)| IndexStep::Offset(a, offset)),
        3 => (pick(), size()).prop_map(|(a, divisor)| IndexStep::Divide(a, divisor)),
        1 => (pick(), size()).prop_map(|(a, size)| IndexStep::Confine(a, size)),
        1 => (pick(), size()).prop_map(|(a, size)| IndexStep::Within(a, size)),
        2 => (pick(), prop::collection::vec(1..=12u32, 1..=4)).prop_map(|(a, shape)| IndexStep::Reshape(a, shape)),
    ]
}

/// An index, and its true value at each point.
#[derive(Clone)]
struct Known {
    index: Index,
    values: Vec<i64>,
}

struct Calculation {
    code: Code,
    /// The values of the workgroup's index and of the invocation's.
    points: Vec<[i64; 2]>,
    results: Vec<Known>,
    /// What the shader's stores must write, in order, at each point.
    expected: Vec<Vec<u32>>,
}

impl Calculation {
    fn new(groups: u64, invocations: u32, fractions: &[[f64; 2]]) -> Self {
        let mut code = new_code();
        let (group, local) = code.launch(&Needed::all(groups), invocations);
        let last = [groups as f64 - 1.0, f64::from(invocations - 1)];
        let corners = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
        let point = |at: &[f64; 2]| [0, 1].map(|axis| (at[axis] * last[axis]).round() as i64);
        let points: Vec<_> = corners.iter().chain(fractions).map(point).collect();
        let known = |(index, axis): (Index, usize)| Known {
            index,
            values: points.iter().map(|point| point[axis]).collect(),
        };
        let results = [(group, 0), (local, 1)].map(known).into();
        Self { code, points, results, expected: Vec::new() }
    }

    /// Counts back from the latest result, so that calculations grow deep.
    fn pick(&self, number: usize) -> Known {
        let back = if number < 32 { number % 2 } else { number % self.results.len() };
        self.results[self.results.len() - 1 - back].clone()
    }

    fn apply(&mut self, operation: &IndexStep) {
        match *operation {
            IndexStep::Combine { a, factor, b } => {
                let (a, b) = (self.pick(a), self.pick(b));
                let (low, high) = self.code.range(&a.index);
                // No generator comes near the point where the symbolic sums saturate.
                if low.abs().max(high.abs()) < (1 << 40) / factor.abs() {
                    let values = a.values.iter().zip(&b.values).map(|(a, b)| a * factor + b);
                    self.keep(a.index * factor + b.index, values.collect());
                }
            }
            IndexStep::Offset(a, offset) => {
                let a = self.pick(a);
                self.keep(a.index + offset, a.values.iter().map(|a| a + offset).collect());
            }
            IndexStep::Divide(a, divisor) => {
                let a = self.pick(a);
                let (quotient, remainder) = self.code.divide(&a.index, divisor);
                self.keep(quotient, a.values.iter().map(|a| a.div_euclid(divisor as i64)).collect());
                self.keep(remainder, a.values.iter().map(|a| a.rem_euclid(divisor as i64)).collect());
            }
            IndexStep::Confine(a, size) => drop(self.confine(self.pick(a), size)),
            IndexStep::Within(a, size) => {
                let a = self.pick(a);
                let inside = self.code.within(&a.index, size).unwrap_or(Expr::global("true"));
                let expected = a.values.iter().map(|a| (0..size as i64).contains(a).into());
                self.store(&inside, expected.collect());
            }
            IndexStep::Reshape(a, ref shape) => {
                let flat = self.confine(self.pick(a), count(shape));
                let coordinates = self.code.unflatten(&flat.index, shape);
                for (axis, coordinate) in coordinates.iter().enumerate() {
                    let (stride, size) = (count(&shape[axis + 1..]) as i64, i64::from(shape[axis]));
                    self.keep(coordinate.clone(), flat.values.iter().map(|at| at / stride % size).collect());
                }
                let joined = self.code.flatten(&coordinates, shape);
                self.keep(joined, flat.values);
            }
        }
    }

    /// Off the axis any coordinate will do, so there the true value is what the atoms define.
    fn confine(&mut self, a: Known, size: u64) -> Known {
        let index = self.code.confine(&a.index, size);
        let (low, high) = self.code.range(&index);
        assert!(0 <= low && high < size as i64, "{low}..={high} is not on an axis of {size}");
        let value = |(&value, point): (&i64, &[i64; 2])| match (0..size as i64).contains(&value) {
            true => value,
            false => self.meaning(&index, point),
        };
        let values = a.values.iter().zip(&self.points).map(value).collect();
        self.keep(index, values);
        self.pick(0)
    }

    fn meaning(&self, index: &Index, point: &[i64; 2]) -> i64 {
        let term = |&(atom, factor): &(usize, i64)| {
            factor
                * match &self.code.atoms.list[atom].atom {
                    Atom::Opaque(name, _) => point[usize::from(*name == Expr::global("local"))],
                    Atom::Quotient(inner, divisor) => self.meaning(inner, point) / divisor,
                    Atom::Remainder(inner, divisor) => self.meaning(inner, point) % divisor,
                    Atom::Least(inner, most) => i64::from(self.meaning(inner, point) as u32).min(*most),
                }
        };
        index.constant + index.terms.iter().map(term).sum::<i64>()
    }

    fn keep(&mut self, index: Index, values: Vec<i64>) {
        let rendered = self.code.render(&index);
        self.store(&rendered, values.iter().map(|&value| value as u32).collect());
        self.results.push(Known { index, values });
    }

    fn store(&mut self, value: &Expr, expected: Vec<u32>) {
        self.code.line(wgsl!("result = u32({});", value));
        self.expected.push(expected);
    }

    /// False if the kernel is refused, as one is whose indices do not fit in 32 bits.
    fn check(self) -> bool {
        let ranges: Vec<_> = self.results.iter().map(|known| self.code.range(&known.index)).collect();
        let Ok(body) = self.code.finish() else { return false };
        let (buffers, bindings) = ("var<private> result: u32;\n".into(), vec![]);
        let template =
            Template { features: body.features, bindings, buffers, prelude: body.prelude, main: body.main };
        let source = template.specialize(&body.parameters).shader.source.clone();
        for (known, (low, high)) in self.results.iter().zip(ranges) {
            let Known { index, values } = known;
            let inside = values.iter().all(|value| (low..=high).contains(value));
            assert!(inside, "{index:?} is {values:?}, not in {low}..={high}\n{source}");
        }
        let module = naga::front::wgsl::parse_str(&source).unwrap();
        let function = &module.entry_points[0].function;
        let stored = function.body.iter().filter_map(|statement| match *statement {
            Statement::Store { value, .. } => Some(value),
            _ => None,
        });
        let at_points = |value| self.points.iter().map(|point| evaluate(function, value, point)).collect();
        assert_eq!(stored.map(at_points).collect::<Vec<Vec<u32>>>(), self.expected, "{source}");
        true
    }
}

fn evaluate(function: &Function, expression: Handle<Expression>, point: &[i64; 2]) -> u32 {
    let value = |operand| evaluate(function, operand, point);
    match function.expressions[expression] {
        Expression::Literal(Literal::U32(value)) => value,
        Expression::Literal(Literal::Bool(value)) => value.into(),
        Expression::FunctionArgument(number) => point[number as usize] as u32,
        Expression::AccessIndex { base: operand, index: 0 } | Expression::As { expr: operand, .. } => {
            value(operand)
        }
        Expression::Math { fun: MathFunction::Min, arg, arg1: Some(other), .. } => {
            value(arg).min(value(other))
        }
        Expression::Binary { op, left, right } => {
            let (a, b) = (value(left), value(right));
            match op {
                BinaryOperator::Add => a.wrapping_add(b),
                BinaryOperator::Subtract => a.wrapping_sub(b),
                BinaryOperator::Multiply => a.wrapping_mul(b),
                BinaryOperator::Divide => a / b,
                BinaryOperator::Modulo => a % b,
                BinaryOperator::Less => (a < b).into(),
                other => panic!("an index has the operator {other:?}"),
            }
        }
        ref other => panic!("an index has {other:?}"),
    }
}

#[test]
fn ranges_hold_and_shaders_compute_the_true_values() {
    const CASES: u32 = 4000;
    let launch = (size().prop_map(|groups| groups.min(65_535)), size().prop_map(|size| size.min(256) as u32));
    let points = prop::collection::vec([0.0..=1.0, 0.0..=1.0], 12);
    let calculations = (launch, points, prop::collection::vec(operation(), 1..10));
    let config = ProptestConfig { cases: CASES, failure_persistence: None, ..Default::default() };
    let rng = prop::test_runner::TestRng::deterministic_rng(config.rng_algorithm);
    let checked = std::cell::Cell::new(0);
    let outcome = prop::test_runner::TestRunner::new_with_rng(config, rng).run(
        &calculations,
        |((groups, invocations), points, operations)| {
            let mut calculation = Calculation::new(groups, invocations, &points);
            operations.iter().for_each(|operation| calculation.apply(operation));
            checked.set(checked.get() + u32::from(calculation.check()));
            Ok(())
        },
    );
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    assert!(checked.get() > CASES * 3 / 4, "only {} calculations were not refused", checked.get());
}

#[test]
fn a_position_that_is_split_and_joined_needs_no_division() {
    let mut code = new_code();
    let position = code.launch_each(&Needed::all(64 * 105), 64);
    let coordinates = code.unflatten(&position, &[64, 3, 5, 7]);
    assert_eq!(code.flatten(&coordinates, &[64, 3, 5, 7]), position);
}

#[test]
fn neighbours_stay_neighbours_through_a_division_and_a_clamp() {
    let mut code = new_code();
    let first = code.launch_each(&Needed::all(128), 64) * 4;
    let [a, b] = [0, 3].map(|offset| {
        let (_, column) = code.divide(&(first.clone() + offset), 20);
        code.confine(&column, 12)
    });
    assert_eq!(a + 3, b);
}
