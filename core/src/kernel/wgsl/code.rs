//! The body of a shader: names, blocks and loops.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::index::{Atoms, Index};
use super::library::{self, Function};
use super::{Expr, Fragment, emit, wgsl};
use crate::graph::Size;
use crate::kernel::{ENTRY_POINT, Features, Parameter, SizeTable, Traits, Unsupported};

/// A loop with more iterations than this gets a bound that is opaque to FXC, so that FXC does not try to
/// unroll it.
const MAX_UNROLLED_BY_FXC: u32 = 16;

#[derive(Default)]
struct CodeBlock {
    /// Each statement, and how deeply it is nested within this block.
    lines: Vec<(Expr, usize)>,
    names: FxHashMap<Expr, Expr>,
}

/// An array in workgroup memory.
struct SharedArray {
    name: Expr,
    element: &'static str,
    length: u32,
}

pub struct Code {
    pub traits: Traits,
    pub features: Features,
    pub(super) sliced: bool,
    blocks: Vec<CodeBlock>,
    names: u32,
    truths: u32,
    /// How often the innermost open block runs.
    trips: u64,
    iterations: u64,
    arrays: Vec<SharedArray>,
    /// Whether the entry point takes `subgroup` and `subgroup_size`.
    numbers_subgroups: bool,
    functions: BTreeSet<Function>,
    pub(super) workgroup_size: u32,
    pub(super) workgroups: [u32; 3],
    pub(super) needed_workgroups: Option<Size>,
    pub(super) sizes: SizeTable,
    pub(super) reads_sizes: bool,
    failure: Option<Unsupported>,
    pub(super) atoms: Atoms,
}

/// A whole shader except the declarations of its buffers.
pub struct Body {
    pub features: Features,
    /// Workgroup memory and functions.
    pub prelude: String,
    /// The entry point, with a gap for each of `parameters`.
    pub main: String,
    pub parameters: Vec<Parameter>,
    pub workgroups: [u32; 3],
    pub needed_workgroups: Option<Size>,
    pub reads_sizes: bool,
}

impl Code {
    /// A `sliced` kernel has a [`Parameter::FirstWorkgroup`], and its workgroups lie along one dimension.
    pub fn new(traits: &Traits, sliced: bool) -> Self {
        Self {
            traits: traits.clone(),
            features: Features::default(),
            sliced,
            blocks: vec![CodeBlock::default()],
            names: 0,
            truths: 0,
            trips: 1,
            iterations: 0,
            arrays: Vec::new(),
            numbers_subgroups: false,
            functions: BTreeSet::new(),
            workgroup_size: 1,
            workgroups: [1; 3],
            needed_workgroups: None,
            sizes: SizeTable::default(),
            reads_sizes: false,
            failure: None,
            atoms: Atoms::default(),
        }
    }

    pub fn with_sizes(self, sizes: &SizeTable) -> Self {
        Self { sizes: sizes.clone(), ..self }
    }

    pub fn workgroup_size(&self) -> u32 {
        self.workgroup_size
    }

    /// Names a pure expression, once, in the outermost block that can hold it.
    pub fn bind(&mut self, expression: Expr) -> Expr {
        let level = expression.level;
        if let Some(known) = self.blocks[level].names.get(&expression) {
            return known.clone();
        }
        let name = self.fresh("v", level);
        self.blocks[level].lines.push((wgsl!("let {} = {};", name, expression), 0));
        self.blocks[level].names.insert(expression, name.clone());
        name
    }

    /// Names an expression that must be evaluated here, because it reads something that changes.
    pub fn capture(&mut self, expression: Expr) -> Expr {
        let name = self.fresh("v", self.level());
        self.line(wgsl!("let {} = {};", name, expression));
        name
    }

    /// A call of a function in the WGSL library, which the shader then includes.
    pub fn call(&mut self, function: &str, arguments: &[&Expr]) -> Expr {
        self.functions.insert(Function::named(function));
        let arguments = Expr::join(&arguments.iter().copied().cloned().collect::<Vec<_>>(), ", ");
        wgsl!("{function}({})", arguments)
    }

    /// Names a [`Self::call`].
    pub fn bind_call(&mut self, function: &str, arguments: &[&Expr]) -> Expr {
        let call = self.call(function, arguments);
        self.bind(call)
    }

    /// The index of this invocation's subgroup in its workgroup.
    pub fn subgroup(&mut self) -> Index {
        (self.features.subgroups, self.numbers_subgroups) = (true, true);
        let least = self.traits.usable_matrix_unit().map_or(4, |matrix| matrix.subgroup_sizes.0);
        self.opaque(Expr::global("subgroup"), self.workgroup_size.div_ceil(least).into())
    }

    /// Reads `value` from the invocation `lane` of the subgroup.
    pub fn broadcast(&mut self, value: &Expr, lane: u32) -> Expr {
        self.features.subgroups = true;
        // The lane must be a constant, so it is no parameter.
        emit!(self, "subgroupBroadcast({}, {lane}u)", value)
    }

    /// Reads `value` from the invocation whose lane is this one's XOR `mask`.
    pub fn shuffle_xor(&mut self, value: &Expr, mask: u32) -> Expr {
        self.features.subgroups = true;
        self.capture(wgsl!("subgroupShuffleXor({}, {mask}u)", value))
    }

    /// Declares a `var`.
    pub(super) fn mutable(&mut self, initial: &Expr) -> Expr {
        let name = self.fresh("sum", self.level());
        self.line(wgsl!("var {} = {};", name, initial));
        name
    }

    /// Declares an array in workgroup memory.
    pub fn shared(&mut self, element: &'static str, length: u32) -> Expr {
        let name = self.fresh("tile", 0);
        self.arrays.push(SharedArray { name: name.clone(), element, length });
        name
    }

    /// Like [`Self::shared`], but all calls with the same name return one array, of the greatest length
    /// requested.
    pub fn shared_by_name(&mut self, name: &str, element: &'static str, length: u32) -> Expr {
        let name = Expr::global(name);
        match self.arrays.iter_mut().find(|array| array.name == name) {
            Some(array) => array.length = array.length.max(length),
            None => self.arrays.push(SharedArray { name: name.clone(), element, length }),
        }
        name
    }

    /// An element of an array in workgroup memory, as a reference.
    pub fn shared_element(&mut self, array: &Expr, index: &Index) -> Expr {
        let index = self.shared_index(array, index);
        wgsl!("{}[{}]", array, index)
    }

    /// `index`, kept within `array`.
    pub(super) fn shared_index(&mut self, array: &Expr, index: &Index) -> Expr {
        let length = self.arrays.iter().find(|own| own.name == *array).map_or(1, |own| own.length);
        let index = self.confine(index, length.into());
        self.render(&index)
    }

    pub fn line(&mut self, statement: Expr) {
        let level = self.level();
        self.blocks[level].lines.push((statement, 0));
    }

    pub fn barrier(&mut self) {
        self.line(wgsl!("workgroupBarrier();"));
    }

    /// Opens a loop of `trips` iterations and gives its counter. [`Self::end_loop`] closes it.
    pub fn begin_loop(&mut self, trips: u32) -> (Index, Loop) {
        if trips == 1 {
            return (Index::from(0), Loop(None));
        }
        self.spend(u64::from(trips) + 1);
        self.trips *= u64::from(trips);
        self.blocks.push(CodeBlock::default());
        let counter = self.fresh("i", self.level());
        let zero = if self.traits.may_be_fxc && trips > MAX_UNROLLED_BY_FXC {
            " + reverseBits(group.z)"
        } else {
            ""
        };
        let index = self.opaque(counter.clone(), trips.into());
        (index, Loop(Some(LoopHeader { counter, max_trips: trips, bound: wgsl!("{}{zero}", trips) })))
    }

    /// Like [`Self::begin_loop`], for a loop whose purpose is to keep the shader short. If the driver would
    /// unroll it, a zero that is known only at run time is added to its bound.
    pub fn begin_rolled_loop(&mut self, trips: u32) -> (Index, Loop) {
        let (counter, Loop(header)) = self.begin_loop(trips);
        let zero = if self.traits.machine().unrolls_loops { " + group.z" } else { "" };
        (counter, Loop(header.map(|header| LoopHeader { bound: wgsl!("{}{zero}", header.bound), ..header })))
    }

    /// Makes a loop that has just been opened end after `trips` iterations, if that is given and is fewer
    /// than it has.
    pub fn shorten(&mut self, open: &mut Loop, trips: Option<Size>) {
        if let (Loop(Some(header)), Some(trips)) = (open, trips) {
            header.bound = self.size(&trips.greatest(0).least(header.max_trips));
        }
    }

    pub fn end_loop(&mut self, open: Loop) {
        let Loop(Some(LoopHeader { counter, max_trips, bound })) = open else { return };
        self.trips /= u64::from(max_trips);
        self.nest(wgsl!("for (var {} = 0u; {} < {}; {}++)", counter, counter, bound, counter));
    }

    /// A condition that is always true at run time. The driver cannot prove that, nor that it equals another
    /// such condition.
    pub fn unknown_truth(&mut self) -> Expr {
        self.truths += 1;
        wgsl!("group.z < {}u", Expr::global(self.truths))
    }

    /// Opens a block that runs only if `condition` holds or is absent. [`Self::end_if`] closes it.
    pub fn begin_if(&mut self, condition: Option<&Expr>) -> If {
        if condition.is_some() {
            self.blocks.push(CodeBlock::default());
        }
        If(condition.cloned())
    }

    pub fn end_if(&mut self, If(condition): If) {
        if let Some(condition) = condition {
            self.nest(wgsl!("if ({})", condition));
        }
    }

    pub fn when(&mut self, condition: Option<&Expr>, body: impl FnOnce(&mut Self)) {
        let open = self.begin_if(condition);
        body(self);
        self.end_if(open);
    }

    /// Closes the innermost block, as the body of `header`.
    fn nest(&mut self, header: Expr) {
        let body = self.blocks.pop().expect("a block is open");
        self.line(wgsl!("{} {{", header));
        let level = self.level();
        self.blocks[level].lines.extend(body.lines.into_iter().map(|(line, depth)| (line, depth + 1)));
        self.line(wgsl!("}}"));
    }

    /// Adds a loop in the current block to the count of iterations, which some drivers cap.
    pub(super) fn spend(&mut self, iterations: u64) {
        self.iterations = self.iterations.saturating_add(self.trips.saturating_mul(iterations));
    }

    pub(super) fn fail(&mut self, reason: Unsupported) {
        self.failure.get_or_insert(reason);
    }

    pub fn finish(mut self) -> Result<Body, Unsupported> {
        if self.traits.max_loop_iterations.is_some_and(|cap| self.iterations > cap) {
            self.fail(Unsupported::Loops(self.iterations));
        }
        let bytes = self
            .arrays
            .iter()
            .map(|array| (array.length * element_bytes(array.element)).next_multiple_of(16))
            .sum();
        if bytes > self.traits.target.max_workgroup_bytes {
            self.fail(Unsupported::WorkgroupMemory(bytes));
        }
        if let Some(failure) = self.failure {
            return Err(failure);
        }
        let builtins = ", @builtin(subgroup_id) subgroup: u32, @builtin(subgroup_size) subgroup_size: u32";
        let subgroup = if self.numbers_subgroups { builtins } else { "" };
        let mut main = format!(
            "@compute @workgroup_size({})\nfn {ENTRY_POINT}(@builtin(workgroup_id) group: vec3<u32>, \
             @builtin(local_invocation_index) local: u32{subgroup}) {{\n",
            self.workgroup_size
        );
        let hides = self.traits.folds_special_floats;
        if hides {
            main += "    hidden_zero = reverseBits(group.z);\n";
        }
        let mut parameters = Vec::new();
        for (line, depth) in &self.blocks[0].lines {
            main.extend(["    ".repeat(depth + 1).as_str(), line.text(), "\n"]);
            parameters.extend(line.parameters());
        }
        main.push_str("}\n");
        let declarations: String = (self.arrays.iter())
            .map(|SharedArray { name, element, length }| {
                format!("var<workgroup> {}: array<{element}, {length}>;\n", name.text())
            })
            .chain(hides.then(|| "var<private> hidden_zero: u32;\n".into()))
            .collect();
        let prelude = format!("{declarations}\n{}", library::definitions(self.functions, hides));
        let Self { features, workgroups, needed_workgroups, reads_sizes, .. } = self;
        Ok(Body { features, prelude, main, parameters, workgroups, needed_workgroups, reads_sizes })
    }

    fn level(&self) -> usize {
        self.blocks.len() - 1
    }

    fn fresh(&mut self, prefix: &str, level: usize) -> Expr {
        self.names += 1;
        // The underscore keeps a counter from being named `i32`.
        let separator = if prefix == "i" { "_" } else { "" };
        Expr::name(format_args!("{prefix}{separator}{}", self.names), level)
    }
}

/// An open loop. One that runs only once has no header, and is written as plain statements.
#[must_use]
pub struct Loop(Option<LoopHeader>);

struct LoopHeader {
    counter: Expr,
    max_trips: u32,
    bound: Expr,
}

/// An open block with its condition. Empty if it has none.
#[must_use]
pub struct If(Option<Expr>);

fn element_bytes(element: &str) -> u32 {
    match element {
        "f16" => 2,
        "vec2<u32>" => 8,
        _ => 4,
    }
}
