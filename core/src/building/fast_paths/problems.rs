//! The test problems for fast paths.
//!
//! Each compiles to one kernel, and has one correct result, exact to the bit. Its sizes are not multiples of
//! any tile.

use half::f16;

use crate::Result;
use crate::graph::{Builder, DataType, Descriptor, Network, Operand};
use crate::kernel::FastPath;

const ROWS: u32 = 500;
const DEPTH: u32 = 264;
const COLUMNS: u32 = 520;

/// No buffer of a problem is larger.
pub(super) const LARGEST_BUFFER: u64 = 2 << 20;

pub(super) struct TestProblem {
    pub network: Network,
    /// The bytes of each of its two inputs.
    pub inputs: [Vec<u8>; 2],
}

pub(super) fn problem(path: FastPath) -> Result<TestProblem> {
    let mut builder = Builder::new(LARGEST_BUFFER);
    let (result, inputs) = match path {
        FastPath::NativeFloat16 => rounding(&mut builder),
        FastPath::MatrixUnits => float16_product(&mut builder),
        FastPath::PackedDot => integer_product(&mut builder),
    }?;
    Ok(TestProblem { network: builder.finish(&[("result", &result)], &[])?, inputs })
}

/// Scrambled bytes, the same on every device.
fn noise(count: u32, seed: u32) -> impl Iterator<Item = u8> {
    (0..count).map(move |index| crc32fast::hash(&(index ^ seed << 24).to_le_bytes()) as u8)
}

/// Multiplies every float16 except the NaNs by factors that give ties, subnormals and overflows.
fn rounding(builder: &mut Builder) -> Result<(Operand, [Vec<u8>; 2])> {
    const STEP: f32 = 1.0 / 4096.0;
    const FACTORS: [f32; 7] = [1.0, 0.5, 1.5, 1.0 + STEP, 1.0 + 2.0 * STEP, 1.0 + 3.0 * STEP, -2.0];
    let shape = [(1 << 16) + 1, FACTORS.len() as u32];
    let halves = builder.input("halves", Descriptor::new(DataType::Float16, shape))?;
    let factors = builder.input("factors", Descriptor::new(DataType::Float32, shape))?;
    let widened = builder.cast(&halves, DataType::Float32, "")?;
    let product = builder.mul(&widened, &factors, "")?;

    let values = (0..shape[0]).map(|bits| f16::from_bits(bits as u16));
    let values = values.map(|value| if value.is_nan() { f16::ONE } else { value });
    let halves = values.flat_map(|value| [value.to_le_bytes(); FACTORS.len()]).flatten().collect();
    let factors = FACTORS.map(f32::to_le_bytes).concat().repeat(shape[0] as usize);
    Ok((builder.cast(&product, DataType::Float16, "")?, [halves, factors]))
}

/// The sums are exact in float32 in any order, but not in float16.
fn float16_product(builder: &mut Builder) -> Result<(Operand, [Vec<u8>; 2])> {
    let a = builder.input("a", Descriptor::new(DataType::Float16, [ROWS, DEPTH]))?;
    let b = builder.input("b", Descriptor::new(DataType::Float16, [DEPTH, COLUMNS]))?;
    let halves = |count, seed| {
        noise(count, seed)
            .flat_map(|byte| f16::from_f32(f32::from(byte as i8) / 64.0).to_le_bytes())
            .collect()
    };
    Ok((builder.matmul(&a, &b, "")?, [halves(ROWS * DEPTH, 1), halves(DEPTH * COLUMNS, 2)]))
}

fn integer_product(builder: &mut Builder) -> Result<(Operand, [Vec<u8>; 2])> {
    let mut factor = |name, shape: [u32; 2]| {
        let bytes = builder.input(name, Descriptor::new(DataType::Int8, shape))?;
        let [scale, zero_point] =
            [(DataType::Float32, 1.0), (DataType::Int8, 0.0)].map(|(data_type, value)| {
                let scalar = builder.scalar(data_type, value.into())?;
                builder.reshape(&scalar, &[1, 1], "")
            });
        builder.dequantize_linear(&bytes, &scale?, &zero_point?, "")
    };
    // Both operands are contiguous along `k`, as activations and packed weights are.
    let (a, b) = (factor("a", [ROWS, DEPTH])?, factor("b", [COLUMNS, DEPTH])?);
    let b = builder.transpose(&b, &Default::default())?;
    Ok((builder.matmul(&a, &b, "")?, [noise(ROWS * DEPTH, 1).collect(), noise(DEPTH * COLUMNS, 2).collect()]))
}
