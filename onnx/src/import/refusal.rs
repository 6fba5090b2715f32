//! Collects what stands in the way of an import into one message.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{Display, Write};
use std::ops::Range;

use webnn_core::{Error, ErrorKind};

use super::ImportError;
use crate::abridged;
use crate::fault::{Fault, Missing};
use crate::model::Model;

/// How many nodes are named for one cause, and how many causes are given for one operator.
const EXAMPLES: usize = 8;

#[derive(Default)]
pub struct Refusals<'g> {
    pub unset_dimensions: Vec<String>,
    records: Vec<FaultRecord<'g>>,
    exhausted: Option<String>,
}

struct FaultRecord<'g> {
    operator: &'g dyn Display,
    name: &'g str,
    fault: Fault,
}

/// The records of one operator.
#[derive(Default)]
struct Group<'r> {
    causes: Vec<Cause<'r>>,
    /// Nodes whose causes are not among `causes`.
    others: BTreeSet<&'r str>,
}

struct Cause<'r> {
    fault: &'r Fault,
    names: Vec<&'r str>,
    others: BTreeSet<&'r str>,
}

impl Fault {
    /// The cause as text. `None` for a fault that is not the node's own.
    pub fn reason(&self, model: &Model) -> Option<String> {
        match self {
            Self::NeedsInput { what, input } => Some(format!(
                "{what} must be known at import, but depends on the values of the input {:?}",
                abridged(&model.all_inputs()[*input].name)
            )),
            Self::Refused(cause)
            | Self::Unsupported(cause)
            | Self::NeedsDevice(cause)
            | Self::Misfit(cause)
            | Self::TooLarge(cause) => Some(cause.clone()),
            Self::Inherited(_) | Self::Exhausted(_) => None,
        }
    }
}

impl<'r> Group<'r> {
    fn add(&mut self, FaultRecord { name, fault, .. }: &'r FaultRecord) {
        let is_full = self.causes.len() == EXAMPLES;
        match self.causes.iter_mut().find(|cause| cause.fault == fault) {
            Some(cause) if cause.names.contains(name) => {}
            Some(cause) if cause.names.len() < EXAMPLES => cause.names.push(name),
            Some(cause) => drop(cause.others.insert(name)),
            None if is_full => drop(self.others.insert(name)),
            None => self.causes.push(Cause { fault, names: vec![name], others: BTreeSet::new() }),
        }
    }
}

impl<'g> Refusals<'g> {
    /// Notes the fault of the node or port `name`, and returns what is known of its results.
    pub fn record(&mut self, operator: &'g dyn Display, name: &'g str, fault: Fault) -> Missing {
        let name = abridged(name);
        match fault {
            Fault::Inherited(missing) => missing,
            Fault::Exhausted(limit) => {
                self.exhausted.get_or_insert_with(|| format!("{limit} (at {name:?})"));
                Missing::default()
            }
            _ => {
                let misfit = matches!(fault, Fault::Misfit(_)).then_some(self.records.len());
                self.records.push(FaultRecord { operator, name, fault });
                Missing { misfit, ..Missing::default() }
            }
        }
    }

    /// The position of the next record.
    pub fn position(&self) -> usize {
        self.records.len()
    }

    /// Removes the records in `positions` for which `is_void` holds. Later records change their index, so no
    /// [`Missing`] may still refer to one of them.
    pub fn withdraw(&mut self, positions: Range<usize>, is_void: impl Fn(&Fault) -> bool) {
        self.records.extract_if(positions, |record| is_void(&record.fault)).for_each(drop);
    }

    /// The node and the cause of the [`Fault::Misfit`] at a position.
    pub fn describe_misfit(&self, position: usize) -> String {
        match self.records.get(position) {
            Some(FaultRecord { operator, name, fault: Fault::Misfit(cause) }) => {
                format!("{} {name:?}: {cause}", abridged(&operator.to_string()))
            }
            _ => String::new(),
        }
    }

    /// The faults from a position on.
    pub fn since(&self, position: usize) -> impl Iterator<Item = &Fault> {
        self.records[position..].iter().map(|record| &record.fault)
    }

    /// Whether the import must stop.
    pub fn is_exhausted(&self) -> bool {
        self.exhausted.is_some()
    }

    pub fn into_error(self, model: &Model) -> ImportError {
        let (mut groups, mut needed_inputs) = (BTreeMap::<String, Group>::new(), BTreeSet::new());
        for record in &self.records {
            groups.entry(abridged(&record.operator.to_string()).into()).or_default().add(record);
            if let Fault::NeedsInput { input, .. } = record.fault {
                needed_inputs.insert(input);
            }
        }
        let input_name = |&index: &usize| model.all_inputs()[index].name.clone();
        let mut message = String::from("the model cannot be imported:");
        let mut line = |text: std::fmt::Arguments| write!(message, "\n  {text}").unwrap_or_default();
        if !self.unset_dimensions.is_empty() {
            let names = listed(self.unset_dimensions.iter().map(String::as_str));
            line(format_args!(
                "free dimensions with no size: {names}. Set each by name, or give the inputs' shapes"
            ));
        }
        for (operator, group) in &groups {
            for Cause { fault, names, others } in &group.causes {
                let names = listed(names.iter().copied());
                let others =
                    if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
                if let Some(reason) = fault.reason(model) {
                    line(format_args!("{operator} {names}{others}: {reason}"));
                }
            }
            if !group.others.is_empty() {
                line(format_args!("{operator}: {} more nodes, for other reasons", group.others.len()));
            }
        }
        if let Some(limit) = &self.exhausted {
            line(format_args!("{limit}"));
        }
        // If sizes are missing too, an input that is needed by value is the caller's omission, not a missing
        // feature.
        let is_for_caller = |record: &FaultRecord| {
            matches!(record.fault, Fault::NeedsInput { .. }) && !self.unset_dimensions.is_empty()
        };
        let only_sizes = self.records.iter().all(is_for_caller) && self.exhausted.is_none();
        let kind = if only_sizes { ErrorKind::Type } else { ErrorKind::NotSupported };
        let needed_values = needed_inputs.iter().map(input_name).collect();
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
