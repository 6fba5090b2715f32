//! Random graphs whose sizes are given at the dispatch, against the reference at the real sizes.
//!
//! A fixed graph is made again with dimensions in place of some of its sizes, and with bounds at or above them.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use fastrand::Rng;
use serde_json::Value as Json;
use webnn_core::graph::{Builder, Constant, Descriptor, Dimension, Operand, Size, SliceOptions};
use webnn_core::{BuildSettings, Result};

use crate::bands::{least_budget, scratch};
use crate::case::{Line, Problem, name};
use crate::device::Device;
use crate::properties::{Tally, device, seeds};
use crate::random::{KERNELS, PATTERNS, Random};
use crate::{calls, reference};

struct Twin {
    builder: Builder,
    operands: Vec<Operand>,
    /// By real size.
    dimensions: BTreeMap<u32, Dimension>,
    rng: Rng,
}

impl Twin {
    fn real(&self, size: &Size) -> u32 {
        size.evaluate(&|wanted| *self.dimensions.iter().find(|(_, own)| *own == wanted).unwrap().0) as u32
    }

    fn real_shape(&self, operand: &Operand) -> Vec<u32> {
        operand.sizes().iter().map(|size| self.real(size)).collect()
    }

    fn leaf(&mut self, descriptor: &Descriptor, bytes: &[u8], constant: bool) -> Result<Operand> {
        let name = name(crate::case::Id(self.operands.len()));
        // Other axes of 1 are there to be broadcast.
        let size = |(axis, &size): (usize, &u32)| match self.dimensions.get(&size) {
            Some(dimension) if size > 1 || (axis == 0 && !constant) => dimension.clone().into(),
            _ => Size::from(size),
        };
        let sizes = Vec::from_iter(descriptor.shape.iter().enumerate().map(size));
        if constant && (sizes.iter().all(Size::is_fixed) || self.rng.u8(..4) == 0) {
            return self.builder.constant(descriptor.clone(), Constant::from_bytes(bytes.to_vec()));
        }
        self.builder.dynamic_input(&name, descriptor.data_type, &sizes)
    }

    /// `shape` in terms of the sizes of `x`, as an exporter would write it.
    fn regrouped(&self, x: &Operand, shape: &[u32]) -> Vec<Size> {
        let mut unused = x.sizes();
        let mut take = |&wanted: &u32| match unused.iter().position(|size| self.real(size) == wanted) {
            Some(position) => unused.remove(position),
            None => wanted.into(),
        };
        let mut sizes = Vec::from_iter(shape.iter().map(&mut take));
        if let Some(inferred) =
            (0..shape.len()).filter(|&axis| sizes[axis].is_fixed()).max_by_key(|&axis| shape[axis])
        {
            sizes[inferred] = 1.into();
            sizes[inferred] = Size::product(&x.sizes()).divided(Size::product(&sizes));
        }
        sizes
    }

    fn call(&mut self, operator: &str, arguments: &Json, shape: &[u32]) -> Result<Vec<Operand>> {
        let numbers = |json: &Json| serde_json::from_value::<Option<Vec<u32>>>(json.clone()).unwrap();
        let x = arguments[0]["operand"].as_u64().map(|index| self.operands[index as usize].clone());
        let result = match (operator, &x) {
            ("reshape", Some(x)) => self.builder.dynamic_reshape(x, &self.regrouped(x, shape), ""),
            ("expand", Some(x)) => {
                let known = |size: &u32| {
                    self.dimensions.get(size).filter(|own| self.builder.dimensions().contains(own))
                };
                let size = |size: &u32| {
                    known(size).filter(|_| *size > 1).map_or((*size).into(), |own| own.clone().into())
                };
                self.builder.dynamic_expand(x, &Vec::from_iter(shape.iter().map(size)), "")
            }
            ("slice", Some(x)) => {
                let (mut starts, mut sizes) = (Vec::new(), Vec::new());
                let given = numbers(&arguments[1]).unwrap().into_iter().zip(numbers(&arguments[2]).unwrap());
                for ((start, size), own) in given.zip(x.sizes()) {
                    // Either the start or the size follows the end of the axis.
                    let (real, moves) = (self.real(&own), start > 0 && self.rng.bool());
                    starts.push(if moves { own.clone() - (real - start) } else { start.into() });
                    sizes.push(if moves { size.into() } else { own - (real - size) });
                }
                let options =
                    SliceOptions { strides: numbers(&arguments[3]["strides"]), ..Default::default() };
                self.builder.dynamic_slice(x, &starts, &sizes, &options)
            }
            _ => return calls::call(&mut self.builder, &self.operands, operator, arguments),
        };
        Ok(vec![result?])
    }

    /// `None` if an operator refuses a dimension, or these sizes would mean another graph.
    fn follow(mut self, fixed: &Problem, device: &Device) -> Option<Problem> {
        let (mut inputs, mut tensors) = (HashMap::new(), fixed.tensors.clone());
        let (mut outputs, mut states) = (Vec::new(), Vec::new());
        for line in &fixed.script {
            match line {
                Line::Leaf { descriptor, bytes, constant } => {
                    let operand = self.leaf(descriptor, bytes, *constant).ok()?;
                    if let Some(name) = operand.input_name() {
                        inputs.insert(name.to_owned(), bytes.clone());
                        tensors.insert(name.to_owned(), descriptor.clone());
                    }
                    self.operands.push(operand);
                }
                Line::Call { operator, arguments, results } => {
                    let operands = self.call(operator, arguments, &results[0].shape).ok()?;
                    if operands.iter().zip(results).any(|(own, result)| self.real_shape(own) != result.shape)
                    {
                        return None;
                    }
                    self.operands.extend(operands);
                }
                Line::Output { name, id, state } => {
                    outputs.push((&**name, *id));
                    states.extend(state.map(|input| (crate::case::name(input), &**name)));
                }
            }
        }
        let outputs = Vec::from_iter(outputs.into_iter().map(|(name, id)| (name, &self.operands[id.0])));
        let states = Vec::from_iter(states.iter().map(|(input, output)| (&**input, *output)));
        let network = self.builder.finish(&outputs, &states).ok()?;
        let mut listing = fixed.listing.clone();
        for (index, operand) in self.operands.iter().enumerate() {
            writeln!(listing, "  v{index}: {:?} within {:?}", operand.sizes(), operand.shape()).unwrap();
        }
        // A size that varies is not broadcast when it is 1, which only a dispatch can tell.
        let is_one = |size: &Size| !size.is_fixed() && self.real(size) == 1;
        if self.operands.iter().flat_map(Operand::sizes).any(|size| is_one(&size)) {
            let sizes = Vec::from_iter(self.dimensions.iter().map(|(&size, own)| (&*own.name, size)));
            let graph = device.context.build(network.clone(), &Default::default()).unwrap();
            if let Err(error) = graph.output_descriptors(&sizes) {
                assert!(error.message().contains("sizes must agree"), "{error}\n{listing}");
                return None;
            }
        }
        let varies = outputs.iter().any(|(_, operand)| operand.is_dynamic()) || self.rng.u8(..3) == 0;
        (varies && !network.dimensions().is_empty()).then_some(Problem {
            network,
            inputs,
            tensors,
            listing,
            script: vec![],
        })
    }
}

fn twin(fixed: &Problem, seed: u64) -> Option<Problem> {
    let mut rng = Rng::with_seed(seed);
    let shapes = fixed.network.inputs().iter().map(|port| &fixed.tensors[&port.name].shape);
    let sizes = Vec::from_iter(shapes.flatten().copied());
    (0..30).find_map(|_| {
        let mut dimensions = BTreeMap::new();
        for &size in &sizes {
            let spare = *rng.choice(&[0, 1, 3, size, 16 - size % 16, 2 * size + 1]).unwrap();
            if rng.u8(..if size == 1 { 6 } else { 2 }) == 0 {
                dimensions.insert(size, Dimension::new(&format!("n{size}"), size + spare));
            }
        }
        Twin { builder: Builder::new(128 << 20), operands: vec![], dimensions, rng: rng.fork() }
            .follow(fixed, device(seed))
    })
}

fn check_twins(default: std::ops::Range<u64>, problem: impl Fn(u64) -> Problem) {
    let (mut tally, mut checked) = (Tally::default(), 0);
    for seed in seeds(default.clone()) {
        let fixed = problem(seed);
        if let Some(twin) = twin(&fixed, seed) {
            checked += 1;
            tally.check_against(&format!("seed {seed}"), device(seed), &twin, &reference::evaluate(&fixed));
        }
    }
    tally.assert_clean();
    assert!(2 * checked > seeds(default).count(), "only {checked} graphs took a dimension");
}

#[test]
fn random_graphs_match_the_reference() {
    check_twins(0..200, |seed| Random::new(seed).graph());
}

#[test]
fn the_blocks_of_real_models_match_the_reference() {
    check_twins(0..80, |seed| Random::new(seed).pattern(PATTERNS[seed as usize / 5 % PATTERNS.len()].1));
}

#[test]
fn kernels_match_the_reference() {
    check_twins(0..60, |seed| Random::new(seed).pattern(KERNELS[seed as usize / 5 % KERNELS.len()].1));
}

#[test]
fn a_scratch_budget_is_met_at_any_size() {
    let (mut tally, mut divided) = (Tally::default(), 0);
    for seed in seeds(0..12) {
        let fixed = if seed % 3 == 0 { Random::new(seed).graph() } else { Random::new(seed).image_network() };
        let Some(twin) = twin(&fixed, seed) else { continue };
        let (least, plain) = (least_budget(device(seed), &twin), scratch(device(seed), &twin, None).unwrap());
        divided += u32::from(least < plain);
        let mut settings = BuildSettings::default();
        settings.scratch_budget = Some(least + (plain - least) * (1 + seed % 3) / 4);
        let device = device(seed).building_with(settings);
        tally.check_against(&format!("seed {seed}"), &device, &twin, &reference::evaluate(&fixed));
    }
    tally.assert_clean();
    assert!(divided > 0);
}
