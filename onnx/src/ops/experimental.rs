//! Operators that ONNX withdrew at opset 10. Early exporters wrote them, and ONNX Runtime still runs them.

use super::Call;
use super::Operator::{self, One};
use super::activation::Activation;
use super::call::required;
use crate::fault::{Result, ensure};
use crate::model::ElementType::Float32;
use crate::tensor::Tensor;

pub fn find<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "Affine" => One(|call| activate(call, "Affine")),
        "Crop" => One(crop),
        "ImageScaler" => One(scale_image),
        "ParametricSoftplus" => One(|call| activate(call, "ParametricSoftplus")),
        "Scale" => One(|call| call.input(0)?.precisely(|x| x.scaled(call.float("scale", 1.0)?))),
        "ScaledTanh" => One(|call| activate(call, "ScaledTanh")),
        _ => return None,
    })
}

fn activate<'g>(call: &Call<'g>, name: &str) -> Result<Tensor<'g>> {
    let activation = Activation::new(name, call.optional_float("alpha")?, call.optional_float("beta")?);
    call.input(0)?.precisely(|x| activation.apply(x))
}

fn crop<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let (x, border) = (call.input(0)?, required("border", call.ints("border")?)?);
    let [_, _, height, width] = x.sizes()?;
    ensure!(border.len() == 4, "border has {} values, not 4", border.len());
    let (left, top) = (border[0], border[1]);
    let sizes = call.ints("scale")?.unwrap_or(vec![height - top - border[3], width - left - border[2]]);
    ensure!(sizes.len() == 2, "scale has {} values, not 2", sizes.len());
    x.narrow(2, top, sizes[0])?.narrow(3, left, sizes[1])
}

fn scale_image<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let bias = call.floats("bias")?.unwrap_or(vec![0.0]);
    let bias =
        call.emitter.generate(Float32, &[bias.len() as i64, 1, 1], |channel| bias[channel as usize])?;
    call.input(0)?.precisely(|x| x.scaled(call.float("scale", 1.0)?)?.add(bias))
}
