//! Calls the builder with a name and arguments in JSON, spelled as in the specification.

use serde_json::{Value as Json, json};
use webnn_core::Result;
use webnn_core::graph::*;

pub fn call(b: &mut Builder, operands: &[Operand], operator: &str, arguments: &Json) -> Result<Vec<Operand>> {
    let a = Arguments { json: arguments, operands };
    let result = match operator {
        "concat" => b.concat(&a.get::<Vec<Operand>>(0).iter().collect::<Vec<_>>(), a.get(1), a.label()),
        "split" if arguments[1].is_array() => {
            return b.split(a.operand(0), Splits::Sizes(&a.sizes(1)), &a.get(2));
        }
        "split" => return b.split(a.operand(0), Splits::Count(a.get(1)), &a.get(2)),
        "gatherND" => b.gather_nd(a.operand(0), a.operand(1), a.label()),
        "matmul" => b.matmul(a.operand(0), a.operand(1), a.label()),
        "argMax" => b.arg_max(a.operand(0), a.get(1), &a.get(2)),
        "argMin" => b.arg_min(a.operand(0), a.get(1), &a.get(2)),
        "batchNormalization" => b.batch_normalization(a.operand(0), a.operand(1), a.operand(2), &a.get(3)),
        "cast" => b.cast(a.operand(0), a.get(1), a.label()),
        "softmax" => b.softmax(a.operand(0), a.get(1), a.label()),
        "clamp" => b.clamp(a.operand(0), &a.get(1)),
        "conv2d" => b.conv2d(a.operand(0), a.operand(1), &a.get(2)),
        "convTranspose2d" => b.conv_transpose2d(a.operand(0), a.operand(1), &a.get(2)),
        "cumulativeSum" => b.cumulative_sum(a.operand(0), a.get(1), &a.get(2)),
        "dequantizeLinear" => b.dequantize_linear(a.operand(0), a.operand(1), a.operand(2), a.label()),
        "quantizeLinear" => b.quantize_linear(a.operand(0), a.operand(1), a.operand(2), a.label()),
        "scatterND" => b.scatter_nd(a.operand(0), a.operand(1), a.operand(2), a.label()),
        "where" => b.where_(a.operand(0), a.operand(1), a.operand(2), a.label()),
        "elu" => b.elu(a.operand(0), &a.get(1)),
        "expand" => b.expand(a.operand(0), &a.sizes(1), a.label()),
        "reshape" => b.reshape(a.operand(0), &a.sizes(1), a.label()),
        "tile" => b.tile(a.operand(0), &a.sizes(1), a.label()),
        "gather" => b.gather(a.operand(0), a.operand(1), &a.get(2)),
        "gatherElements" => b.gather_elements(a.operand(0), a.operand(1), &a.get(2)),
        "gemm" => b.gemm(a.operand(0), a.operand(1), &a.get(2)),
        "gru" => return b.gru(a.operand(0), a.operand(1), a.operand(2), a.get(3), a.get(4), &a.get(5)),
        "gruCell" => b.gru_cell(a.operand(0), a.operand(1), a.operand(2), a.operand(3), a.get(4), &a.get(5)),
        "hardSigmoid" => b.hard_sigmoid(a.operand(0), &a.get(1)),
        "instanceNormalization" => b.instance_normalization(a.operand(0), &a.get(1)),
        "layerNormalization" => b.layer_normalization(a.operand(0), &a.get(1)),
        "leakyRelu" => b.leaky_relu(a.operand(0), &a.get(1)),
        "linear" => b.linear(a.operand(0), &a.get(1)),
        "lstm" => return b.lstm(a.operand(0), a.operand(1), a.operand(2), a.get(3), a.get(4), &a.get(5)),
        "lstmCell" => {
            return b.lstm_cell(
                a.operand(0),
                a.operand(1),
                a.operand(2),
                a.operand(3),
                a.operand(4),
                a.get(5),
                &a.get(6),
            );
        }
        "pad" => b.pad(a.operand(0), &a.sizes(1), &a.sizes(2), &a.get(3)),
        "resample2d" => b.resample2d(a.operand(0), &a.get(1)),
        "reverse" => b.reverse(a.operand(0), &a.get(1)),
        "scatterElements" => b.scatter_elements(a.operand(0), a.operand(1), a.operand(2), &a.get(3)),
        "slice" => b.slice(a.operand(0), &a.sizes(1), &a.sizes(2), &a.get(3)),
        "transpose" => b.transpose(a.operand(0), &a.get(1)),
        "triangular" => b.triangular(a.operand(0), &a.get(1)),
        _ => call_from_table(b, operator, &a),
    };
    Ok(vec![result?])
}

/// Calls the methods that the library's table of operators declares.
macro_rules! operator_table {
    ($(($name:literal, $signature:ident, $($kind:tt)*),)*) => {
        fn call_from_table(b: &mut Builder, operator: &str, a: &Arguments) -> Result<Operand> {
            match operator {
                $($name => operator_table!(b, a, $name, $($kind)*),)*
                _ => panic!("there is no operator {operator}"),
            }
        }
    };
    ($b:ident, $a:ident, $name:literal, unary $op:ident => $method:ident) => {
        $b.$method($a.operand(0), $a.label())
    };
    ($b:ident, $a:ident, $name:literal, binary $op:ident => $method:ident) => {
        $b.$method($a.operand(0), $a.operand(1), $a.label())
    };
    ($b:ident, $a:ident, $name:literal, $reduce_or_pool:ident $op:ident => $method:ident) => {
        $b.$method($a.operand(0), &$a.get(1))
    };
    ($b:ident, $a:ident, $name:literal, $($other:tt)*) => {
        panic!("{} needs an arm in `call`", $name)
    };
}

include!("../../src/graph/table.rs");

/// The first `count` operands, followed by the arguments in `rest`.
pub fn after_operands(count: usize, rest: &Json) -> Json {
    (0..count).map(|n| json!({ "operand": n })).chain(rest.as_array().unwrap().iter().cloned()).collect()
}

struct Arguments<'a> {
    json: &'a Json,
    operands: &'a [Operand],
}

impl Arguments<'_> {
    fn get<T: Parse>(&self, position: usize) -> T {
        T::parse(&self.json[position], self.operands)
    }

    fn operand(&self, position: usize) -> &Operand {
        operand(&self.json[position], self.operands)
    }

    fn sizes(&self, position: usize) -> Vec<u32> {
        self.get(position)
    }

    fn label(&self) -> &str {
        self.json.as_array().and_then(|arguments| arguments.last()?["label"].as_str()).unwrap_or("")
    }
}

fn operand<'a>(json: &Json, operands: &'a [Operand]) -> &'a Operand {
    &operands[json["operand"].as_u64().unwrap() as usize]
}

/// A number, `{"bigint": "1"}`, or a string for what JSON lacks, such as `"NaN"`.
pub fn number(json: &Json) -> Number {
    let text = match json.get("bigint").unwrap_or(json) {
        Json::String(text) => text.clone(),
        other => other.to_string(),
    };
    match (text.parse(), text.parse()) {
        (Ok(value), _) if text != "-0" => Number::Int(value),
        (_, Ok(value)) => Number::Uint(value),
        _ => Number::Float(text.parse().unwrap()),
    }
}

pub fn data_type(json: &Json) -> DataType {
    DataType::ALL.into_iter().find(|data_type| json == data_type.name()).unwrap()
}

trait Parse {
    fn parse(json: &Json, operands: &[Operand]) -> Self;
}

impl Parse for Operand {
    fn parse(json: &Json, operands: &[Operand]) -> Self {
        operand(json, operands).clone()
    }
}

impl<T: Parse> Parse for Option<T> {
    fn parse(json: &Json, operands: &[Operand]) -> Self {
        Some(T::parse(json, operands))
    }
}

impl<T: Parse> Parse for Vec<T> {
    fn parse(json: &Json, operands: &[Operand]) -> Self {
        json.as_array().unwrap().iter().map(|item| T::parse(item, operands)).collect()
    }
}

macro_rules! scalars {
    ($json:ident; $($type:ty => $value:expr,)*) => {$(
        impl Parse for $type {
            fn parse($json: &Json, _: &[Operand]) -> Self {
                $value
            }
        }
    )*};
}

scalars! {
    json;
    bool => json.as_bool().unwrap(),
    u32 => json.as_u64().unwrap().try_into().unwrap(),
    i32 => json.as_i64().unwrap().try_into().unwrap(),
    f32 => number(json).to_f64() as f32,
    f64 => number(json).to_f64(),
    Number => number(json),
    DataType => data_type(json),
    String => json.as_str().unwrap().into(),
}

macro_rules! enums {
    ($($type:ty { $($variant:ident),* })*) => {$(
        impl Parse for $type {
            fn parse(json: &Json, _: &[Operand]) -> Self {
                let name = json.as_str().unwrap();
                $(if same_name(name, stringify!($variant)) { return Self::$variant; })*
                panic!("{name} is no {}", stringify!($type))
            }
        }
    )*};
}

enums! {
    InputLayout { Nchw, Nhwc }
    Conv2dFilterLayout { Oihw, Hwio, Ohwi, Ihwo }
    ConvTranspose2dFilterLayout { Iohw, Hwoi, Ohwi }
    GruWeightLayout { Zrn, Rzn }
    LstmWeightLayout { Iofg, Ifgo }
    RecurrentActivation { Relu, Sigmoid, Tanh }
    RecurrentDirection { Forward, Backward, Both }
    PaddingMode { Constant, Edge, Reflection }
    RoundingType { Floor, Ceil }
    InterpolationMode { NearestNeighbor, Linear }
}

/// A member that is `null` is absent.
macro_rules! options {
    ($($type:ty { $($field:ident),* })*) => {$(
        impl Parse for $type {
            fn parse(json: &Json, operands: &[Operand]) -> Self {
                let mut options = Self::default();
                for (name, value) in json.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
                    match name.as_str() {
                        "label" => options.label = Parse::parse(value, operands),
                        $(_ if same_name(name, stringify!($field)) => options.$field = Parse::parse(value, operands),)*
                        _ => panic!("{} has no {name}", stringify!($type)),
                    }
                }
                options
            }
        }
    )*};
}

options! {
    ArgMinMaxOptions { keep_dimensions, output_data_type }
    AxisOptions { axis }
    BatchNormalizationOptions { scale, bias, axis, epsilon }
    ClampOptions { min_value, max_value }
    Conv2dOptions { padding, strides, dilations, groups, input_layout, filter_layout, bias }
    ConvTranspose2dOptions {
        padding, strides, dilations, output_padding, output_sizes, groups, input_layout, filter_layout, bias
    }
    CumulativeSumOptions { exclusive, reversed }
    EluOptions { alpha }
    GemmOptions { c, alpha, beta, a_transpose, b_transpose }
    GruCellOptions { bias, recurrent_bias, reset_after, layout, activations }
    GruOptions {
        bias, recurrent_bias, initial_hidden_state, reset_after, return_sequence, direction, layout,
        activations
    }
    HardSigmoidOptions { alpha, beta }
    InstanceNormalizationOptions { scale, bias, epsilon, layout }
    LayerNormalizationOptions { scale, bias, axes, epsilon }
    LeakyReluOptions { alpha }
    LinearOptions { alpha, beta }
    LstmCellOptions { bias, recurrent_bias, peephole_weight, layout, activations }
    LstmOptions {
        bias, recurrent_bias, peephole_weight, initial_hidden_state, initial_cell_state, return_sequence,
        direction, layout, activations
    }
    PadOptions { mode, value }
    Pool2dOptions {
        window_dimensions, padding, strides, dilations, layout, output_shape_rounding, output_sizes
    }
    ReduceOptions { axes, keep_dimensions }
    Resample2dOptions { mode, scales, sizes, axes }
    ReverseOptions { axes }
    SliceOptions { strides }
    TransposeOptions { permutation }
    TriangularOptions { upper, diagonal }
}

/// Compares the specification's spelling of a name with Rust's.
fn same_name(spec: &str, rust: &str) -> bool {
    spec.replace('-', "").eq_ignore_ascii_case(&rust.replace('_', ""))
}
