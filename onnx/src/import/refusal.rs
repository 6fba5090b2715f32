//! Collects what stands in the way of an import into one message.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use webnn_core::{Error, ErrorKind};

use super::ImportError;
use crate::abridged;
use crate::fault::Fault;
use crate::model::Model;

/// How many nodes are named for one cause, and how many causes are given for one operator.
const EXAMPLES: usize = 4;

#[derive(Default)]
pub struct Refusals {
    pub unset_dimensions: Vec<String>,
    /// By operator.
    groups: BTreeMap<String, Group>,
    needed_inputs: BTreeSet<usize>,
    exhausted: Option<String>,
}

#[derive(Default)]
struct Group {
    causes: Vec<Cause>,
    /// Nodes whose causes are not among `causes`.
    others: usize,
}

struct Cause {
    fault: Fault,
    names: Vec<String>,
    others: usize,
}

impl Refusals {
    /// Notes the fault of the node or port `name`, and returns the fault of whatever reads it.
    pub fn record(&mut self, operator: &str, name: &str, fault: Fault) -> Fault {
        match fault {
            Fault::Inherited => return Fault::Inherited,
            Fault::Exhausted(limit) => {
                self.exhausted.get_or_insert_with(|| format!("{limit} (at {:?})", abridged(name)));
                return Fault::Inherited;
            }
            Fault::NeedsInput { input, .. } => drop(self.needed_inputs.insert(input)),
            Fault::Refused(_) => {}
        }
        let group = self.groups.entry(abridged(operator).into()).or_default();
        let name = abridged(name).to_owned();
        match group.causes.iter().position(|cause| cause.fault == fault).map(|index| &mut group.causes[index])
        {
            Some(cause) if cause.names.contains(&name) => {}
            Some(cause) if cause.names.len() < EXAMPLES => cause.names.push(name),
            Some(cause) => cause.others += 1,
            None => match group.causes.len() {
                EXAMPLES => group.others += 1,
                _ => group.causes.push(Cause { fault, names: vec![name], others: 0 }),
            },
        }
        Fault::Inherited
    }

    /// Whether the import must stop.
    pub fn is_exhausted(&self) -> bool {
        self.exhausted.is_some()
    }

    pub fn into_error(self, model: &Model) -> ImportError {
        let input_name = |&index: &usize| model.inputs()[index].name.clone();
        let mut message = String::from("the model cannot be imported:");
        let mut line = |text: std::fmt::Arguments| write!(message, "\n  {text}").unwrap_or_default();
        if !self.unset_dimensions.is_empty() {
            let names = listed(self.unset_dimensions.iter().map(String::as_str));
            line(format_args!(
                "free dimensions with no size: {names}. Set each by name, or give the inputs' shapes"
            ));
        }
        for (operator, group) in &self.groups {
            for Cause { fault, names, others } in &group.causes {
                let names = listed(names.iter().map(String::as_str));
                let others = if *others > 0 { format!(" and {others} more") } else { String::new() };
                match fault {
                    Fault::NeedsInput { what, input } => line(format_args!(
                        "{operator} {names}{others}: {what} must be known at import, but depends on the values \
                         of the input {:?}",
                        abridged(&input_name(input))
                    )),
                    Fault::Refused(cause) => line(format_args!("{operator} {names}{others}: {cause}")),
                    Fault::Inherited | Fault::Exhausted(_) => {}
                }
            }
            if group.others > 0 {
                line(format_args!("{operator}: {} more nodes, for other reasons", group.others));
            }
        }
        if let Some(limit) = &self.exhausted {
            line(format_args!("{limit}"));
        }
        let only_sizes = self.groups.is_empty() && self.exhausted.is_none();
        let kind = if only_sizes { ErrorKind::Type } else { ErrorKind::NotSupported };
        let needed_values = self.needed_inputs.iter().map(input_name).collect();
        ImportError {
            error: Error::new(kind, message),
            unset_dimensions: self.unset_dimensions,
            needed_values,
        }
    }
}

/// Quoted names, or "none".
pub fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let names: Vec<_> = names.into_iter().map(|name| format!("{:?}", abridged(name))).collect();
    if names.is_empty() { "none".into() } else { names.join(", ") }
}
