//! Evaluates the light primitives that are fused around a kernel's loop: the prologue on what it loads, and
//! the epilogue on what it stores.

use rustc_hash::{FxHashMap, FxHashSet};

use super::KernelRegion;
use super::needed::Needed;
use super::primitive::{
    AffineRule, Axis, Edge, Func, NodeId, PackedAxis, Primitive, PrimitiveGraph, matching_runs,
};
use super::wgsl::{Code, ElementStore, Expr, Index, Scalar, StorageBuffer, emit};
use crate::graph::{DataType, Size};

/// One element of a heavy primitive's result.
pub(super) struct Element {
    /// These may lie past the end, where a tile overhangs; such an element is dropped.
    pub coordinates: Vec<Index>,
    pub value: Scalar,
    /// Absent if the element is always written.
    pub guard: Option<Expr>,
}

/// Writes the code of one kernel.
pub(super) struct KernelWriter<'a> {
    pub graph: &'a PrimitiveGraph,
    pub region: &'a KernelRegion,
    pub code: Code,
    /// The buffers of the region's leaves, then that of its result.
    pub buffers: Vec<StorageBuffer>,
    loaded: FxHashMap<(NodeId, Vec<Index>), Scalar>,
    prefetched: FxHashSet<(NodeId, Vec<Index>)>,
    /// The element of the heavy primitive that is being stored.
    current: Option<Scalar>,
}

impl<'a> KernelWriter<'a> {
    pub fn new(
        graph: &'a PrimitiveGraph,
        region: &'a KernelRegion,
        buffers: Vec<StorageBuffer>,
        code: Code,
    ) -> Self {
        Self {
            graph,
            region,
            code,
            buffers,
            loaded: FxHashMap::default(),
            prefetched: FxHashSet::default(),
            current: None,
        }
    }

    /// The element of `id` at `coordinates`. Outside its shape it is arbitrary, but still safe to load.
    pub fn load(&mut self, id: NodeId, coordinates: &[Index]) -> Scalar {
        let key = (id, coordinates.to_vec());
        if let Some(known) = self.loaded.get(&key) {
            return known.clone();
        }
        let value = self.evaluate(id, coordinates);
        self.loaded.insert(key, value.clone());
        value
    }

    /// Issues the loads that [`Self::load`] will need, without the arithmetic on them.
    pub fn prefetch(&mut self, id: NodeId, coordinates: &[Index]) {
        let node = &self.graph[id];
        match &node.op {
            _ if !self.prefetched.insert((id, coordinates.to_vec())) => {}
            _ if self.region.leaves.contains(&id) => drop(self.load(id, coordinates)),
            Primitive::Reshape => {
                let inner = self.reshape(coordinates, &node.shape, &self.graph[node.operands[0]].shape);
                self.prefetch(node.operands[0], &inner);
            }
            Primitive::Reindex(reindex) => {
                let (inner, _) =
                    self.follow(id, &reindex.axes, coordinates, &self.graph[node.operands[0]].shape);
                self.prefetch(node.operands[0], &inner);
            }
            _ => node.operands.iter().for_each(|&operand| self.prefetch(operand, coordinates)),
        }
    }

    fn evaluate(&mut self, id: NodeId, coordinates: &[Index]) -> Scalar {
        let node = &self.graph[id];
        if let Some(leaf) = self.region.leaves.iter().position(|&leaf| leaf == id) {
            let index = self.code.flatten(coordinates, &node.shape);
            return self.buffers[leaf].load(&mut self.code, &index);
        }
        match &node.op {
            &Primitive::Literal(bits) => Scalar::literal(node.data_type, bits),
            &Primitive::Iota(axis) => {
                let coordinate = self.code.render(&coordinates[axis]);
                let coordinate = Scalar::new(DataType::Uint32, emit!(self.code, "{}", coordinate));
                self.code.apply(Func::Cast, node.data_type, &[coordinate])
            }
            Primitive::Size(size) => {
                let size = self.code.size(size);
                let size = Scalar::new(DataType::Int32, emit!(self.code, "i32({})", size));
                self.code.apply(Func::Cast, node.data_type, &[size])
            }
            &Primitive::Map(func) => {
                let operands: Vec<_> = node.operands.iter().map(|&id| self.load(id, coordinates)).collect();
                self.code.apply_as_written(func, node.data_type, &operands)
            }
            Primitive::Pin | Primitive::Write { .. } => self.load(node.operands[0], coordinates),
            Primitive::Reshape => {
                let source = node.operands[0];
                let inner = self.reshape(coordinates, &node.shape, &self.graph[source].shape);
                self.load(source, &inner)
            }
            Primitive::Reindex(reindex) => {
                let source = node.operands[0];
                let (inner, inside) = self.follow(id, &reindex.axes, coordinates, &self.graph[source].shape);
                let value = self.load(source, &inner);
                self.code.select(inside.as_ref(), &value, &Scalar::literal(node.data_type, reindex.fill))
            }
            _ => self.current.clone().expect("all else is a leaf, or the region's heavy primitive"),
        }
    }

    /// The coordinates in `to` of the element that has `coordinates` in `from`.
    pub fn reshape(&mut self, coordinates: &[Index], from: &[u32], to: &[u32]) -> Vec<Index> {
        let mut result = vec![Index::default(); to.len()];
        for [before, after] in matching_runs(from, to) {
            let flat = self.code.flatten(&coordinates[before.clone()], &from[before]);
            result[after.clone()].clone_from_slice(&self.code.unflatten(&flat, &to[after]));
        }
        result
    }

    /// Applies the rules `axes` to `coordinates`. Returns the coordinates in `shape`, and the condition that
    /// they are in range.
    fn follow(
        &mut self,
        id: NodeId,
        axes: &[Axis],
        coordinates: &[Index],
        shape: &[u32],
    ) -> (Vec<Index>, Option<Expr>) {
        let (mut result, mut inside) = (Vec::new(), None);
        for (axis, &size) in axes.iter().zip(shape) {
            result.push(match axis {
                &Axis::Lookup(operand) => {
                    let index = self.load(self.graph[id].operands[operand], coordinates);
                    self.code.coordinate(&index, size)
                }
                Axis::Packed(digits) => {
                    let (position, real) = self.pack(id, digits, coordinates, size);
                    inside = self.code.both(inside, real);
                    position
                }
                Axis::Affine(affine) => {
                    let shift = affine.shift.as_ref().map(|shift| self.code.size_index(shift));
                    let start = shift.unwrap_or_default() + affine.offset;
                    let terms = affine.terms.iter().map(|&(axis, factor)| coordinates[axis].clone() * factor);
                    let (coordinate, valid) =
                        self.edge(terms.fold(start, |sum, term| sum + term), affine, size);
                    inside = self.code.both(inside, valid);
                    coordinate
                }
            });
        }
        (result, inside)
    }

    /// The position in a packed axis of `size`. For a write, also returns the condition that the element is
    /// real rather than padding.
    fn pack(
        &mut self,
        id: NodeId,
        digits: &[PackedAxis],
        coordinates: &[Index],
        size: u32,
    ) -> (Index, Option<Expr>) {
        let (writes, mut position, mut real) =
            (matches!(self.graph[id].op, Primitive::Write { .. }), None::<Expr>, None);
        for PackedAxis { rule, capacity, length } in digits.iter().filter(|digit| digit.capacity > 1) {
            let own = self.follow(id, std::slice::from_ref(rule), coordinates, &[*capacity]).0.swap_remove(0);
            let code = &mut self.code;
            if writes {
                let inside =
                    code.within_length(&own, (*capacity).into(), Some(length).filter(|own| !own.is_fixed()));
                real = code.both(real, inside);
            }
            let (own, length) = (code.render(&own), code.size(length));
            position =
                Some(position.map_or(own.clone(), |outer| emit!(code, "{} * {} + {}", outer, length, own)));
        }
        let (position, code) = (position.expect("an axis varies"), &mut self.code);
        let last = code.size(&(Size::product(digits.iter().map(|digit| &digit.length)) - 1));
        let position = code.extreme("min", &position, &last, false);
        let position = code.bind(position);
        (code.opaque(position, size.into()), real)
    }

    fn edge(&mut self, position: Index, affine: &AffineRule, size: u32) -> (Index, Option<Expr>) {
        let code = &mut self.code;
        let (position, remainder) = code.divide(&position, affine.divisor.into());
        match (affine.edge, &affine.length) {
            (Edge::Inside, _) => (position, None),
            (Edge::Wrap, None) => (code.divide(&position, size.into()).1, None),
            (Edge::Wrap, Some(length)) => {
                let (position, length) = (code.render(&position), code.size(length));
                let coordinate = emit!(code, "{} % {}", position, length);
                (code.opaque(coordinate, size.into()), None)
            }
            (Edge::Fill, length) => {
                let exact = code.within(&remainder, 1);
                let inside = code.within_length(&position, size.into(), length.as_ref());
                (code.confine(&position, size.into()), code.both(exact, inside))
            }
            (Edge::Clamp | Edge::Reflect, length) => {
                let (signed, last) =
                    (code.signed(&position), length.clone().map(|length| code.size(&(length - 1))));
                let last = last.map_or(Expr::global(size - 1), |last| emit!(code, "i32({})", last));
                let coordinate = match (affine.edge, length) {
                    (Edge::Clamp, _) => emit!(code, "u32(clamp({}, 0, {}))", signed, last),
                    (_, None) => emit!(code, "u32({} - abs({} - abs({})))", last, last, signed),
                    (_, Some(_)) => emit!(code, "u32(max({} - abs({} - abs({})), 0))", last, last, signed),
                };
                (code.opaque(coordinate, size.into()), None)
            }
        }
    }

    /// Carries elements of the heavy primitive through the epilogue, and writes the results.
    pub fn store(&mut self, elements: impl IntoIterator<Item = Element>) {
        let (graph, region) = (self.graph, self.region);
        let heavy = region.heavy.expect("only the families of heavy primitives store elements");
        let mut stores = Vec::new();
        for Element { mut coordinates, value, mut guard } in elements {
            self.crop(&mut coordinates, &graph[heavy].shape, &mut guard);
            for &view in &region.epilogue_views {
                let (node, source) = (&graph[view], &graph[graph[view].operands[0]]);
                coordinates = match &node.op {
                    Primitive::Reindex(reindex) => {
                        let origins = reindex.inverse(&source.shape, &node.shape).expect("fusion checked it");
                        let origin = |(axis, start): (usize, i64)| coordinates[axis].clone() - start;
                        origins.iter().map(|axis| axis.map(origin).unwrap_or_default()).collect()
                    }
                    _ => self.reshape(&coordinates, &source.shape, &node.shape),
                };
                self.crop(&mut coordinates, &node.shape, &mut guard);
            }
            // Forget earlier results, since two elements beyond the edge may be clamped to the same
            // coordinates.
            self.loaded.clear();
            self.current = Some(self.code.apply(Func::Identity, graph[heavy].data_type, &[value]));
            stores.push(self.result(&coordinates, guard));
        }
        self.write(stores);
    }

    fn crop(&mut self, coordinates: &mut [Index], shape: &[u32], guard: &mut Option<Expr>) {
        for (coordinate, &size) in coordinates.iter_mut().zip(shape) {
            let inside = self.code.within(coordinate, size.into());
            *guard = self.code.both(guard.take(), inside);
            *coordinate = self.code.confine(coordinate, size.into());
        }
    }

    /// The store of the root's element at `coordinates`, if `guard` holds.
    pub fn result(&mut self, coordinates: &[Index], mut guard: Option<Expr>) -> ElementStore {
        let (id, root) = (self.region.root, &self.graph[self.region.root]);
        let index = match &root.op {
            Primitive::Write { axes, target, bounds } => {
                let (destination, inside) = self.follow(id, axes, coordinates, target);
                guard = bounds.iter().fold(self.code.both(guard, inside), |guard, (axis, length)| {
                    let real =
                        self.code.within_length(&coordinates[*axis], root.shape[*axis].into(), Some(length));
                    self.code.both(guard, real)
                });
                self.code.flatten(&destination, target)
            }
            _ => self.code.flatten(coordinates, &root.shape),
        };
        ElementStore { index, value: self.load(id, coordinates), guard }
    }

    /// The needed elements of the heavy primitive, or else of the root.
    pub fn needed(&self) -> Needed {
        self.graph.needed(self.region.heavy.unwrap_or(self.region.root))
    }

    /// How far the loop of the heavy primitive must go, if that varies.
    pub fn length(&self) -> Option<&'a Size> {
        self.graph.lengths.get(&self.region.heavy?)
    }

    pub fn write(&mut self, stores: Vec<ElementStore>) {
        self.buffers[self.region.leaves.len()].store(&mut self.code, stores);
    }
}
