//! The inputs and attributes of one node.

use std::collections::BTreeMap;
use std::rc::Rc;

use webnn_core::graph::Size;

use super::deferred::Deferred;
use crate::fault::{Fault, Result, ensure, refuse, unsupported};
use crate::model::{Attribute, ElementType, Graph, MAX_ELEMENTS};
use crate::tensor::{Emitter, Tensor, lengths};

/// What flows between nodes. Sequences and optionals exist only at import.
#[derive(Clone)]
pub enum Value<'g> {
    Tensor(Tensor<'g>),
    Deferred(Rc<Deferred<'g>>),
    Sequence(Rc<[Tensor<'g>]>),
    /// An input that is left out, or an empty optional.
    Absent,
}

impl<'g> Value<'g> {
    pub fn tensor(&self) -> Result<Tensor<'g>> {
        match self {
            Self::Tensor(tensor) => Ok(*tensor),
            Self::Deferred(deferred) => Err(deferred.refusal()),
            Self::Sequence(_) => refuse!("it was given a sequence in place of a tensor"),
            Self::Absent => refuse!("it was given nothing in place of a tensor"),
        }
    }
}

/// One node's inputs and attributes. The magnitude of its integer attributes and sizes is at most
/// [`MAX_ELEMENTS`], so the product of two cannot overflow.
#[derive(Clone)]
pub struct Call<'g> {
    pub emitter: &'g Emitter<'g>,
    pub opset: i64,
    pub inputs: Vec<Value<'g>>,
    pub outputs: &'g [String],
    pub attributes: BTreeMap<&'g str, &'g Attribute>,
}

/// Finds an attribute of one kind.
macro_rules! attribute {
    ($call:expr, $name:expr, $kind:ident) => {
        match $call.attributes.get($name) {
            None => None,
            Some(Attribute::$kind(value)) => Some(value),
            Some(_) => refuse!("the attribute {} has the wrong type", $name),
        }
    };
}

impl<'g> Call<'g> {
    pub fn input(&self, index: usize) -> Result<Tensor<'g>> {
        self.value(index)?.tensor()
    }

    /// An input that need not be a tensor.
    pub fn value(&self, index: usize) -> Result<&Value<'g>> {
        let value = self.inputs.get(index).filter(|value| !matches!(value, Value::Absent));
        value.ok_or_else(|| Fault::Refused(format!("input {index} is missing")))
    }

    pub fn optional(&self, index: usize) -> Result<Option<Tensor<'g>>> {
        match self.inputs.get(index) {
            None | Some(Value::Absent) => Ok(None),
            Some(value) => value.tensor().map(Some),
        }
    }

    /// The first `N` inputs.
    pub fn first<const N: usize>(&self) -> Result<[Tensor<'g>; N]> {
        let mut inputs = [self.input(0)?; N];
        for (index, input) in inputs.iter_mut().enumerate() {
            *input = self.input(index)?;
        }
        Ok(inputs)
    }

    pub fn all(&self) -> Result<Vec<Tensor<'g>>> {
        self.inputs.iter().map(Value::tensor).collect()
    }

    /// Refuses an optional input that the importer has no use for.
    pub fn forbid(&self, index: usize, name: &str) -> Result<()> {
        if self.optional(index)?.is_some() {
            unsupported!("the input {name} is not supported");
        }
        Ok(())
    }

    /// Refuses an integer attribute that asks for what the importer does not do.
    pub fn forbid_flag(&self, name: &str) -> Result<()> {
        if self.flag(name, false)? {
            unsupported!("{name} is not supported");
        }
        Ok(())
    }

    /// Whether the node names this output.
    pub fn wants(&self, output: usize) -> bool {
        self.outputs.get(output).is_some_and(|name| !name.is_empty())
    }

    pub fn optional_int(&self, name: &str) -> Result<Option<i64>> {
        attribute!(self, name, Int).map(|&value| bounded(name, value)).transpose()
    }

    pub fn int(&self, name: &str, default: i64) -> Result<i64> {
        Ok(self.optional_int(name)?.unwrap_or(default))
    }

    pub fn required_int(&self, name: &str) -> Result<i64> {
        required(name, self.optional_int(name)?)
    }

    /// An attribute that is at least 1, and is required if it has no default.
    pub fn positive(&self, name: &str, default: Option<i64>) -> Result<i64> {
        let value = required(name, self.optional_int(name)?.or(default))?;
        ensure!(value > 0, "{name} is {value}, and must be at least 1");
        Ok(value)
    }

    pub fn flag(&self, name: &str, default: bool) -> Result<bool> {
        Ok(self.int(name, default.into())? != 0)
    }

    /// The attribute `axis`, resolved for `x`.
    pub fn axis(&self, x: Tensor, default: i64) -> Result<usize> {
        x.axis(self.int("axis", default)?)
    }

    pub fn element_type(&self, name: &str) -> Result<Option<ElementType>> {
        self.optional_int(name)?.filter(|&code| code != 0).map(ElementType::from_code).transpose()
    }

    pub fn optional_float(&self, name: &str) -> Result<Option<f64>> {
        Ok(attribute!(self, name, Float).map(|&value| value.into()))
    }

    pub fn float(&self, name: &str, default: f64) -> Result<f64> {
        Ok(self.optional_float(name)?.unwrap_or(default))
    }

    pub fn floats(&self, name: &str) -> Result<Option<Vec<f64>>> {
        let values = attribute!(self, name, Floats);
        self.emitter.spend_elements(values.map_or(0, Vec::len) as i64)?;
        Ok(values.map(|values| values.iter().map(|&value| value.into()).collect()))
    }

    pub fn ints(&self, name: &str) -> Result<Option<Vec<i64>>> {
        self.unbounded_ints(name)?.map(|values| all_bounded(name, values)).transpose()
    }

    /// A list of sizes or axes that is the input `index`, or in earlier opsets an attribute.
    pub fn list(&self, name: &str, index: usize) -> Result<Option<Vec<i64>>> {
        self.unbounded_list(name, index)?.map(|values| all_bounded(name, values)).transpose()
    }

    pub fn required_list(&self, name: &str, index: usize) -> Result<Vec<i64>> {
        required(name, self.list(name, index)?)
    }

    /// [`Self::list`] for sizes that may vary.
    pub fn lengths(&self, name: &str, index: usize) -> Result<Option<Vec<Size>>> {
        let lengths = self.positions(name, index)?;
        for number in lengths.iter().flatten().filter_map(Size::as_fixed) {
            bounded(name, number)?;
        }
        Ok(lengths)
    }

    pub fn required_lengths(&self, name: &str, index: usize) -> Result<Vec<Size>> {
        required(name, self.lengths(name, index)?)
    }

    /// [`Self::lengths`] for positions, where the largest integer means "to the end".
    pub fn positions(&self, name: &str, index: usize) -> Result<Option<Vec<Size>>> {
        match self.optional(index)? {
            Some(tensor) => tensor.require_sizes(&format!("the input {name}")).map(Some),
            None => Ok(self.unbounded_ints(name)?.as_deref().map(lengths)),
        }
    }

    /// [`Self::list`] with no limit on the values.
    pub fn unbounded_list(&self, name: &str, index: usize) -> Result<Option<Vec<i64>>> {
        match self.optional(index)? {
            Some(tensor) => tensor.ints(&format!("the input {name}")).map(Some),
            None => self.unbounded_ints(name),
        }
    }

    /// A size that is the input `index`, or in earlier opsets an attribute.
    pub fn size(&self, name: &str, index: usize) -> Result<Option<i64>> {
        match self.optional(index)? {
            Some(tensor) => bounded(name, tensor.int(&format!("the input {name}"))?).map(Some),
            None => self.optional_int(name),
        }
    }

    pub fn required_size(&self, name: &str, index: usize) -> Result<i64> {
        required(name, self.size(name, index)?)
    }

    pub fn text(&self, name: &str, default: &'g str) -> Result<&'g str> {
        Ok(attribute!(self, name, String).map_or(default, String::as_str))
    }

    /// A string attribute that is one of `choices`, of which the first is the default.
    pub fn choice(&self, name: &str, choices: &[&'static str]) -> Result<&'g str> {
        let value = self.text(name, choices[0])?;
        if !choices.contains(&value) {
            unsupported!("{name} {:?} is not supported", crate::abridged(value));
        }
        Ok(value)
    }

    pub fn texts(&self, name: &str) -> Result<Option<&'g [String]>> {
        Ok(attribute!(self, name, Strings).map(Vec::as_slice))
    }

    pub fn tensor(&self, name: &str) -> Result<Option<Tensor<'g>>> {
        let Some(stored) = attribute!(self, name, Tensor) else { return Ok(None) };
        self.emitter.stored(stored.literal()?).map(Some)
    }

    pub fn graph(&self, name: &str) -> Result<&'g Graph> {
        Ok(required(name, attribute!(self, name, Graph))?)
    }

    fn unbounded_ints(&self, name: &str) -> Result<Option<Vec<i64>>> {
        let values = attribute!(self, name, Ints);
        self.emitter.spend_elements(values.map_or(0, Vec::len) as i64)?;
        Ok(values.cloned())
    }
}

pub fn required<T>(name: &str, value: Option<T>) -> Result<T> {
    value.ok_or_else(|| Fault::Refused(format!("{name} is missing")))
}

fn bounded(name: &str, value: i64) -> Result<i64> {
    ensure!((-MAX_ELEMENTS..=MAX_ELEMENTS).contains(&value), "{name} has {value}, which is out of range");
    Ok(value)
}

fn all_bounded(name: &str, values: Vec<i64>) -> Result<Vec<i64>> {
    values.into_iter().map(|value| bounded(name, value)).collect()
}
