//! Operators that combine the elements along some axes.

use super::{Builder, check};
use crate::Result;
use crate::graph::{
    ArgMinMaxOptions, CumulativeSumOptions, Descriptor, Operand, Operator, ReduceOp, ReduceOptions,
};

impl Builder {
    /// Any of the ten reductions.
    pub fn reduce(&mut self, op: ReduceOp, input: &Operand, options: &ReduceOptions) -> Result<Operand> {
        self.node(op.name(), &options.label, &[input], || {
            let axes = check::axes("axes", input, options.axes.as_deref())?;
            let result = input.with_shape(reduced_shape(input, &axes, options.keep_dimensions));
            Ok((Operator::Reduce { op, input: input.value(), axes }, result))
        })
    }

    pub fn arg_min(&mut self, input: &Operand, axis: u32, options: &ArgMinMaxOptions) -> Result<Operand> {
        self.arg_extreme(Operator::ArgMin { input: input.value(), axis }, input, axis, options)
    }

    pub fn arg_max(&mut self, input: &Operand, axis: u32, options: &ArgMinMaxOptions) -> Result<Operand> {
        self.arg_extreme(Operator::ArgMax { input: input.value(), axis }, input, axis, options)
    }

    pub fn cumulative_sum(
        &mut self,
        input: &Operand,
        axis: u32,
        options: &CumulativeSumOptions,
    ) -> Result<Operand> {
        let CumulativeSumOptions { exclusive, reversed, .. } = *options;
        self.node("cumulativeSum", &options.label, &[input], || {
            check::axis(input, axis)?;
            let operator = Operator::CumulativeSum { input: input.value(), axis, exclusive, reversed };
            Ok((operator, input.descriptor().clone()))
        })
    }

    fn arg_extreme(
        &mut self,
        operator: Operator,
        input: &Operand,
        axis: u32,
        options: &ArgMinMaxOptions,
    ) -> Result<Operand> {
        self.node(operator.name(), &options.label, &[input], || {
            check::axis(input, axis)?;
            let shape = reduced_shape(input, &[axis], options.keep_dimensions);
            Ok((operator, Descriptor::new(options.output_data_type, shape)))
        })
    }
}

fn reduced_shape(input: &Operand, axes: &[u32], keep_dimensions: bool) -> Vec<u32> {
    let size = |(axis, &size)| if axes.contains(&axis) { keep_dimensions.then_some(1) } else { Some(size) };
    (0..).zip(input.shape()).filter_map(size).collect()
}
