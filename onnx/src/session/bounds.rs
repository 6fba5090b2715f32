//! Chooses the dimensions of a session's next graph, and their bounds, from the shapes that have needed a build.

use std::collections::BTreeMap;

use webnn_core::graph::{self, Size};

use crate::model::{Dimension, Model};

/// The shape of each input, by name.
pub type Shapes = BTreeMap<String, Vec<u32>>;
pub type SizesByInput = BTreeMap<String, Vec<Size>>;

/// An input's name, and one of its axes.
type Axis = (String, usize);

/// The minimum bounds: first for the leading axis of an input with several axes, which is usually the batch,
/// then for any other axis.
const FIRST_BOUNDS: [u32; 2] = [8, 128];

/// Memory is planned for the bounds, so generous bounds are used only while every input stays within these
/// limits: first on the product of its varying sizes, then on its number of elements.
const GENEROUS_LIMITS: [u64; 2] = [1 << 14, 1 << 21];

pub fn fixed(shapes: &Shapes) -> SizesByInput {
    shapes
        .iter()
        .map(|(name, shape)| (name.clone(), shape.iter().map(|&size| size.into()).collect()))
        .collect()
}

/// Returns `sizes` with every axis that is 1 in `shapes` fixed at 1. Returns `None` if that changes nothing,
/// or leaves no size that varies.
pub fn keeping_ones(sizes: &SizesByInput, shapes: &Shapes) -> Option<SizesByInput> {
    let mut narrower = sizes.clone();
    for (size, _) in
        narrower.values_mut().flatten().zip(shapes.values().flatten()).filter(|(_, own)| **own == 1)
    {
        *size = 1.into();
    }
    (narrower != *sizes && !narrower.values().flatten().all(Size::is_fixed)).then_some(narrower)
}

#[derive(Default)]
pub struct History {
    axes: BTreeMap<Axis, AxisRecord>,
    has_given_up: bool,
}

#[derive(Clone)]
struct AxisRecord {
    latest: u32,
    largest: u32,
    /// Absent until the size has changed.
    bound: Option<u32>,
    /// The first axis of this one's group. Axes are grouped if they have the same name in the model, and have
    /// had the same size in every build.
    leader: Axis,
}

impl History {
    /// Makes [`Self::propose`] return `None` from now on.
    pub fn give_up(&mut self) {
        self.has_given_up = true;
    }

    /// Records `shapes`, and returns bounded sizes that cover them and all earlier shapes. Returns `None`
    /// while no size has changed.
    pub fn propose(&mut self, model: &Model, shapes: &Shapes) -> Option<SizesByInput> {
        if self.has_given_up {
            return None;
        }
        self.note(model, shapes);
        let generous = self.sizes(model, shapes, |is_batch, size| {
            size.saturating_mul(2)
                .checked_next_power_of_two()
                .unwrap_or(size)
                .max(FIRST_BOUNDS[usize::from(!is_batch)])
        });
        let is_small = |sizes: &Vec<Size>| {
            let count = |all: bool| {
                Size::product(sizes.iter().filter(|size| all || !size.is_fixed())).range().1 as u64
            };
            count(false) <= GENEROUS_LIMITS[0] && (count(true) <= GENEROUS_LIMITS[1] || count(false) == 1)
        };
        let sizes = match generous.values().all(is_small) {
            true => generous,
            // A multiple of 32 keeps the bounds of an image whole through its poolings.
            false => self.sizes(model, shapes, |_, size| match size {
                ..32 => 2 * size,
                _ => size.saturating_add(size / 4).checked_next_multiple_of(32).unwrap_or(size),
            }),
        };
        for ((name, axis), record) in self.axes.iter_mut().filter(|(_, record)| record.bound.is_some()) {
            record.bound = Some(sizes[name][*axis].range().1 as u32);
        }
        self.axes.values().any(|record| record.bound.is_some()).then_some(sizes)
    }

    fn note(&mut self, model: &Model, shapes: &Shapes) {
        let (earlier, mut leaders) = (std::mem::take(&mut self.axes), BTreeMap::new());
        for (name, shape) in shapes {
            for (position, &latest) in shape.iter().enumerate().filter(|(_, size)| **size > 0) {
                let axis = (name.clone(), position);
                let before = earlier.get(&axis);
                let class =
                    (declared_name(model, &axis).ok_or(position), before.map(|own| &own.leader), latest);
                let leader = leaders.entry(class).or_insert_with(|| axis.clone()).clone();
                let bound = before.and_then(|own| own.bound.or((own.latest != latest).then_some(0)));
                let largest = before.map_or(latest, |own| own.largest.max(latest));
                self.axes.insert(axis, AxisRecord { latest, largest, bound, leader });
            }
        }
    }

    /// `grow(is_batch, size)` gives the new bound for a size that has exceeded its old bound.
    fn sizes(&self, model: &Model, shapes: &Shapes, grow: impl Fn(bool, u32) -> u32) -> SizesByInput {
        let size = |axis: Axis, given: u32| {
            let Some(AxisRecord { bound: Some(bound), largest, leader, .. }) = self.axes.get(&axis) else {
                return given.into();
            };
            let bound = if largest <= bound {
                *bound
            } else {
                grow(leader.1 == 0 && shapes[&leader.0].len() > 1, *largest)
            };
            let name = declared_name(model, leader).filter(|&name| {
                let mut namesakes =
                    self.axes.iter().filter(|(other, _)| declared_name(model, other) == Some(name));
                namesakes.all(|(_, other)| other.leader == *leader)
            });
            graph::Dimension::new(
                &name.map_or_else(|| format!("{}:{}", leader.0, leader.1), String::from),
                bound,
            )
            .into()
        };
        let of_input = |name: &String, shape: &Vec<u32>| {
            shape.iter().enumerate().map(|(axis, &given)| size((name.clone(), axis), given)).collect()
        };
        shapes.iter().map(|(name, shape)| (name.clone(), of_input(name, shape))).collect()
    }
}

/// The model's name for the axis, if it has one. Unnamed axes are grouped by their position instead.
fn declared_name<'m>(model: &'m Model, (input, axis): &Axis) -> Option<&'m str> {
    let port = model.all_inputs().iter().find(|port| port.name == *input)?;
    match port.shape.as_ref()?.get(*axis)? {
        Dimension::Free(name) if *name != format!("{input}:{axis}") => Some(name),
        _ => None,
    }
}
