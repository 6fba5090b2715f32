//! Makes arbitrary calls on a builder and compiles the result. Any refusal is fine. A panic is a finding,
//! and so is a shader that naga rejects.

#![no_main]

use libfuzzer_sys::arbitrary::Unstructured;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use webnn_core::Result;
use webnn_core::compile::{Options, compile_with};
use webnn_core::graph::*;
use webnn_core::kernel::{DeviceClass, Target};

const MAX_CALLS: usize = 12;
/// Longer sequences are valid, but only slow the search.
const MAX_STEPS: u32 = 4;
const MAX_CONSTANT_BYTES: u64 = 1 << 20;

/// Sizes at which tiles, loops and integers end.
const EDGES: [u32; 16] =
    [0, 9, 16, 31, 32, 64, 65, 255, 1000, 8193, 65_535, 65_537, 1 << 24, i32::MAX as u32, 1 << 31, u32::MAX];
const NUMBERS: [f64; 8] = [1.0, 0.0, -1.0, 0.5, 3.0, 1e39, f64::NEG_INFINITY, f64::NAN];

type Unary = fn(&mut Builder, &Operand, &str) -> Result<Operand>;
type Binary = fn(&mut Builder, &Operand, &Operand, &str) -> Result<Operand>;
type Reduction = fn(&mut Builder, &Operand, &ReduceOptions) -> Result<Operand>;

/// Lists the methods that the library's table of operators declares.
macro_rules! operator_table {
    ($((
        $name:literal, $signature:ident,
        $(unary $unary_op:ident $({ $($option:ident),* })? $(=> $unary:ident)?)?
        $(binary $binary_op:ident => $binary:ident)?
        $(reduce $reduce_op:ident => $reduce:ident)?
        $(pool $pool_op:ident => $pool:ident)?
        $(variant $variant:ident $fields:tt)?
    ),)*) => {
        const UNARY: &[Unary] = &[$($($(Builder::$unary,)?)?)*];
        const BINARY: &[Binary] = &[$($(Builder::$binary,)?)* Builder::gather_nd, Builder::matmul];
        const REDUCTIONS: &[Reduction] = &[$($(Builder::$reduce,)?)*];
    };
}

include!("../../core/src/graph/table.rs");

/// Draws arguments from the fuzzer's bytes. Zeros give the most ordinary ones.
struct Source<'a> {
    bytes: Unstructured<'a>,
    operands: Vec<Operand>,
}

impl Source<'_> {
    fn byte(&mut self) -> u8 {
        self.bytes.arbitrary().unwrap_or(0)
    }

    fn flag(&mut self) -> bool {
        self.byte() % 2 == 1
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[usize::from(self.byte()) % choices.len()].clone()
    }

    fn size(&mut self) -> u32 {
        match self.byte() {
            small @ ..192 => (u32::from(small) + 1) % 9,
            edge => EDGES[usize::from(edge) % EDGES.len()],
        }
    }

    fn sizes(&mut self) -> Vec<u32> {
        (0..self.byte() % 10).map(|_| self.size()).collect()
    }

    fn maybe<T>(&mut self, draw: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.flag().then(|| draw(self))
    }

    fn number(&mut self) -> f64 {
        self.pick(&NUMBERS)
    }

    /// Zeros give the latest.
    fn operand(&mut self) -> Operand {
        let back = usize::from(self.byte()) % self.operands.len();
        self.operands[self.operands.len() - 1 - back].clone()
    }

    fn leaf(&mut self, builder: &mut Builder) -> Result<Operand> {
        let descriptor = Descriptor::new(self.pick(&DataType::ALL), self.sizes());
        let input = builder.input(&format!("x{}", self.operands.len()), descriptor.clone())?;
        if !self.flag() || descriptor.byte_length() > MAX_CONSTANT_BYTES {
            return Ok(input);
        }
        let bytes = vec![self.byte(); descriptor.byte_length() as usize];
        builder.constant(descriptor, Constant::from_bytes(bytes))
    }
}

fn call(b: &mut Builder, s: &mut Source<'_>) -> Result<Vec<Operand>> {
    /// The default options, in which the listed fields are drawn.
    macro_rules! options {
        ($type:ident: $($field:ident = $value:expr),*) => { &$type { $($field: $value,)* ..Default::default() } };
    }
    macro_rules! some {
        ($draw:ident) => {
            s.maybe(Source::$draw)
        };
    }
    let (choice, x) = (s.byte() % 40, &s.operand());
    let layout = s.pick(&[InputLayout::Nchw, InputLayout::Nhwc]);
    let directions = [RecurrentDirection::Forward, RecurrentDirection::Backward, RecurrentDirection::Both];
    let result = match choice {
        0 => s.pick(UNARY)(b, x, ""),
        1 | 2 => s.pick(BINARY)(b, x, &s.operand(), ""),
        3 => s.pick(REDUCTIONS)(b, x, options!(ReduceOptions: axes = some!(sizes), keep_dimensions = s.flag())),
        4 => b.elu(x, options!(EluOptions: alpha = s.number())),
        5 => b.leaky_relu(x, options!(LeakyReluOptions: alpha = s.number())),
        6 => b.hard_sigmoid(x, options!(HardSigmoidOptions: alpha = s.number(), beta = s.number())),
        7 => b.linear(x, options!(LinearOptions: alpha = s.number(), beta = s.number())),
        8 => b.where_(x, &s.operand(), &s.operand(), ""),
        9 => b.cast(x, s.pick(&DataType::ALL), ""),
        10 => b.clamp(x, options!(ClampOptions:
            min_value = some!(number).map(Into::into), max_value = some!(number).map(Into::into))),
        11 => s.pick(&[Builder::quantize_linear, Builder::dequantize_linear, Builder::scatter_nd])(
            b, x, &s.operand(), &s.operand(), ""),
        12 => b.gemm(x, &s.operand(), options!(GemmOptions:
            c = some!(operand), alpha = s.number(), beta = s.number(), a_transpose = s.flag(), b_transpose = s.flag())),
        13 => s.pick(&[Builder::gather, Builder::gather_elements])(b, x, &s.operand(), options!(AxisOptions: axis = s.size())),
        14 => b.scatter_elements(x, &s.operand(), &s.operand(), options!(AxisOptions: axis = s.size())),
        15 => s.pick(&[Builder::reshape, Builder::expand, Builder::tile])(b, x, &s.sizes(), ""),
        16 => b.transpose(x, options!(TransposeOptions: permutation = some!(sizes))),
        17 => b.reverse(x, options!(ReverseOptions: axes = some!(sizes))),
        18 => b.slice(x, &s.sizes(), &s.sizes(), options!(SliceOptions: strides = some!(sizes))),
        19 => return b.split(x, Splits::Count(s.size() % 32), options!(AxisOptions: axis = s.size())),
        20 => return b.split(x, Splits::Sizes(&s.sizes()), options!(AxisOptions: axis = s.size())),
        21 => {
            let inputs: Vec<_> = (0..s.byte() % 12).map(|_| s.operand()).collect();
            b.concat(&inputs.iter().collect::<Vec<_>>(), s.size(), "")
        }
        22 => b.pad(x, &s.sizes(), &s.sizes(), options!(PadOptions:
            mode = s.pick(&[PaddingMode::Constant, PaddingMode::Edge, PaddingMode::Reflection]), value = s.number().into())),
        23 => b.triangular(x, options!(TriangularOptions: upper = s.flag(), diagonal = s.size() as i32)),
        24 => b.resample2d(x, options!(Resample2dOptions:
            mode = s.pick(&[InterpolationMode::NearestNeighbor, InterpolationMode::Linear]),
            scales = s.maybe(|s| vec![s.number() as f32, s.number() as f32]), sizes = some!(sizes), axes = some!(sizes))),
        25 => b.softmax(x, s.size(), ""),
        26 => b.batch_normalization(x, &s.operand(), &s.operand(), options!(BatchNormalizationOptions:
            scale = some!(operand), bias = some!(operand), axis = s.size(), epsilon = s.number())),
        27 => b.instance_normalization(x, options!(InstanceNormalizationOptions:
            scale = some!(operand), bias = some!(operand), layout = layout)),
        28 => b.layer_normalization(x, options!(LayerNormalizationOptions:
            scale = some!(operand), bias = some!(operand), axes = some!(sizes))),
        29 => s.pick(&[Builder::arg_min, Builder::arg_max])(b, x, s.size(), options!(ArgMinMaxOptions:
            keep_dimensions = s.flag(), output_data_type = s.pick(&DataType::ALL))),
        30 => b.cumulative_sum(x, s.size(), options!(CumulativeSumOptions: exclusive = s.flag(), reversed = s.flag())),
        31 => b.conv2d(x, &s.operand(), options!(Conv2dOptions:
            padding = some!(sizes), strides = some!(sizes), dilations = some!(sizes), groups = s.size(),
            input_layout = layout, bias = some!(operand),
            filter_layout = s.pick(&[Conv2dFilterLayout::Oihw, Conv2dFilterLayout::Hwio]))),
        32 => b.conv_transpose2d(x, &s.operand(), options!(ConvTranspose2dOptions:
            padding = some!(sizes), strides = some!(sizes), dilations = some!(sizes), groups = s.size(),
            output_padding = some!(sizes), output_sizes = some!(sizes), input_layout = layout, bias = some!(operand))),
        33 => s.pick(&[Builder::average_pool2d, Builder::l2_pool2d, Builder::max_pool2d])(b, x, options!(Pool2dOptions:
            window_dimensions = some!(sizes), padding = some!(sizes), strides = some!(sizes), dilations = some!(sizes),
            layout = layout, output_sizes = some!(sizes),
            output_shape_rounding = s.pick(&[RoundingType::Floor, RoundingType::Ceil]))),
        34 => return b.gru(x, &s.operand(), &s.operand(), s.size().min(MAX_STEPS), s.size(), options!(GruOptions:
            bias = some!(operand), initial_hidden_state = some!(operand), reset_after = s.flag(),
            return_sequence = s.flag(), direction = s.pick(&directions))),
        35 => b.gru_cell(x, &s.operand(), &s.operand(), &s.operand(), s.size(), options!(GruCellOptions:
            recurrent_bias = some!(operand), reset_after = s.flag())),
        36 => return b.lstm(x, &s.operand(), &s.operand(), s.size().min(MAX_STEPS), s.size(), options!(LstmOptions:
            bias = some!(operand), peephole_weight = some!(operand), initial_cell_state = some!(operand),
            return_sequence = s.flag(), direction = s.pick(&directions))),
        37 => return b.lstm_cell(x, &s.operand(), &s.operand(), &s.operand(), &s.operand(), s.size(),
            options!(LstmCellOptions: recurrent_bias = some!(operand), peephole_weight = some!(operand))),
        _ => s.leaf(b),
    };
    result.map(|operand| vec![operand])
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let source = &mut Source { bytes: Unstructured::new(bytes), operands: Vec::new() };
    let mut target = Target::baseline(source.pick(&[DeviceClass::Software, DeviceClass::Gpu]));
    (target.subgroup_sizes, target.int64) =
        (source.pick(&[None, Some((8, 8)), Some((32, 64))]), source.flag());
    let options = Options {
        slice_count: source.pick(&[0, 0, 0, 4]),
        trial: source.maybe(|s| usize::from(s.byte() % 8)),
        ..Default::default()
    };
    let builder = &mut Builder::new(target.max_binding_bytes);
    let Ok(first) = source.leaf(builder) else { return };
    source.operands.push(first);
    for _ in 0..MAX_CALLS {
        if !source.bytes.is_empty() {
            let results = call(builder, source).unwrap_or_default();
            source.operands.extend(results);
        }
    }
    let (y, z) = (source.operand(), source.maybe(Source::operand));
    let outputs: Vec<_> = [("y", &y)].into_iter().chain(z.as_ref().map(|z| ("z", z))).collect();
    let states = Vec::from_iter(source.maybe(|_| ("x0", "y")));
    let program =
        builder.finish(&outputs, &states).and_then(|network| compile_with(&network, &target, &options));
    for shader in program.iter().flat_map(|program| &program.shaders) {
        let module = naga::front::wgsl::parse_str(&shader.source).unwrap();
        Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).unwrap();
    }
});
