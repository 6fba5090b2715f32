//! The body of a shader: names, blocks and loops.

use std::fmt::{self, Write};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::index::{Atoms, Index};
use super::library;
use crate::kernel::{DeviceClass, ENTRY_POINT, MAX_WORKGROUPS, Unsupported};

/// Mesa 22 silently leaves a shader's loops after 65,535 iterations in all, and GPUs have watchdogs.
const MAX_ITERATIONS: u64 = 60_000;

/// The name of a value, and the depth of the block that defines it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    text: Rc<str>,
    pub level: usize,
}

impl Expr {
    /// A literal or a name that the whole shader sees.
    pub fn global(text: impl fmt::Display) -> Self {
        Self { text: text.to_string().into(), level: 0 }
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Names a pure expression. Positional arguments are [`Expr`]s; captured ones are plain text.
macro_rules! emit {
    ($code:expr, $format:literal $(, $operand:expr)* $(,)?) => {
        $code.bind(format!($format $(, $operand)*), 0usize $(.max($operand.level))*)
    };
}
pub(crate) use emit;

#[derive(Default)]
struct Block {
    lines: Vec<String>,
    names: FxHashMap<String, Expr>,
}

pub struct Code {
    class: DeviceClass,
    sliced: bool,
    blocks: Vec<Block>,
    names: u32,
    /// How often the innermost open block runs.
    trips: u64,
    iterations: u64,
    declarations: Vec<String>,
    workgroup_size: u32,
    workgroups: [u32; 3],
    failure: Option<Unsupported>,
    pub(super) atoms: Atoms,
}

/// A whole shader but for the declarations of its buffers.
pub struct Body {
    /// Workgroup memory and functions.
    pub prelude: String,
    pub main: String,
    pub workgroups: [u32; 3],
}

impl Code {
    /// If `sliced`, the first number is the index of the first workgroup, and dispatches are flat.
    pub fn new(class: DeviceClass, sliced: bool) -> Self {
        Self {
            class,
            sliced,
            blocks: vec![Block::default()],
            names: 0,
            trips: 1,
            iterations: 0,
            declarations: Vec::new(),
            workgroup_size: 1,
            workgroups: [1; 3],
            failure: None,
            atoms: Atoms::default(),
        }
    }

    /// Dispatches `groups` workgroups of `size`. Gives the workgroup's index and the invocation's in it.
    pub fn launch(&mut self, groups: u64, size: u32) -> (Index, Index) {
        self.workgroup_size = size;
        let local = self.opaque(Expr::global("local"), size.into());
        if self.sliced {
            self.workgroups = [groups as u32, 1, 1];
            let group = emit!(self, "0u + group.x");
            return (self.opaque(group, groups), local);
        }
        let height = groups.div_ceil(MAX_WORKGROUPS);
        let width = groups.div_ceil(height);
        if height > MAX_WORKGROUPS {
            self.fail(Unsupported::Index);
        }
        self.workgroups = [width as u32, height as u32, 1];
        let group =
            if height == 1 { Expr::global("group.x") } else { emit!(self, "group.y * {width}u + group.x") };
        if width * height > groups {
            self.line(format!("if ({group} >= {groups}u) {{ return; }}"));
        }
        (self.opaque(group, groups), local)
    }

    /// Dispatches `count` independent invocations, at most `size` to a workgroup, and gives their index.
    pub fn launch_each(&mut self, count: u64, size: u32) -> Index {
        let size = count.next_power_of_two().min(size.into());
        let (group, local) = self.launch(count.div_ceil(size), size as u32);
        let index = group * size as i64 + local;
        if count.is_multiple_of(size) {
            return index;
        }
        let index = self.render(&index);
        self.line(format!("if ({index} >= {count}u) {{ return; }}"));
        self.opaque(index, count)
    }

    pub fn workgroup_size(&self) -> u32 {
        self.workgroup_size
    }

    /// Use [`emit`] instead.
    pub fn bind(&mut self, text: String, level: usize) -> Expr {
        if let Some(known) = self.blocks[level].names.get(&text) {
            return known.clone();
        }
        let name = self.fresh("v", level);
        self.blocks[level].lines.push(format!("let {name} = {text};"));
        self.blocks[level].names.insert(text, name.clone());
        name
    }

    /// Names an expression that must be evaluated here, because it reads something that changes.
    pub fn capture(&mut self, text: impl fmt::Display) -> Expr {
        let name = self.fresh("v", self.level());
        self.line(format!("let {name} = {text};"));
        name
    }

    /// Declares a `var`.
    pub(super) fn mutable(&mut self, initial: &Expr) -> Expr {
        let name = self.fresh("sum", self.level());
        self.line(format!("var {name} = {initial};"));
        name
    }

    /// Declares an array in workgroup memory.
    pub fn shared(&mut self, element: &str, length: u32) -> Expr {
        let name = self.fresh("tile", 0);
        self.declarations.push(format!("var<workgroup> {name}: array<{element}, {length}>;"));
        name
    }

    pub fn line(&mut self, statement: String) {
        let level = self.level();
        self.blocks[level].lines.push(statement);
    }

    pub fn barrier(&mut self) {
        self.line("workgroupBarrier();".into());
    }

    /// Opens a loop of `trips` iterations and gives its counter. [`Self::end_loop`] closes it.
    pub fn begin_loop(&mut self, trips: u32) -> (Index, Loop) {
        if trips == 1 {
            return (Index::from(0), Loop(None));
        }
        self.spend(u64::from(trips) + 1);
        self.trips *= u64::from(trips);
        self.blocks.push(Block::default());
        let counter = self.fresh("i", self.level());
        (self.opaque(counter.clone(), trips.into()), Loop(Some((counter, trips, ""))))
    }

    /// Like [`Self::begin_loop`], for a loop that only keeps the shader short. A software driver would unroll
    /// it, and compile several times slower, so its bound gets a zero that the driver cannot know.
    pub fn begin_rolled_loop(&mut self, trips: u32) -> (Index, Loop) {
        let (counter, Loop(open)) = self.begin_loop(trips);
        let zero = if self.class == DeviceClass::Software { " + group.z" } else { "" };
        (counter, Loop(open.map(|(counter, trips, _)| (counter, trips, zero))))
    }

    pub fn end_loop(&mut self, open: Loop) {
        let Some((counter, trips, addend)) = open.0 else { return };
        self.trips /= u64::from(trips);
        let body = self.blocks.pop().expect("a loop is open");
        self.line(format!("for (var {counter} = 0u; {counter} < {trips}u{addend}; {counter}++) {{"));
        for line in body.lines {
            self.line(format!("    {line}"));
        }
        self.line("}".into());
    }

    /// Accounts for a loop that runs in the current block.
    pub(super) fn spend(&mut self, iterations: u64) {
        self.iterations = self.iterations.saturating_add(self.trips.saturating_mul(iterations));
    }

    pub(super) fn fail(&mut self, reason: Unsupported) {
        self.failure.get_or_insert(reason);
    }

    pub fn finish(mut self) -> Result<Body, Unsupported> {
        if self.iterations > MAX_ITERATIONS {
            self.fail(Unsupported::Loops(self.iterations));
        }
        if let Some(failure) = self.failure {
            return Err(failure);
        }
        let mut main = format!(
            "@compute @workgroup_size({})\nfn {ENTRY_POINT}(@builtin(workgroup_id) group: vec3<u32>, \
             @builtin(local_invocation_index) local: u32) {{\n",
            self.workgroup_size
        );
        for line in &self.blocks[0].lines {
            let _ = writeln!(main, "    {line}");
        }
        main.push_str("}\n");
        let declarations: String = self.declarations.iter().map(|line| format!("{line}\n")).collect();
        let prelude = format!("{declarations}\n{}", library::called_by(&main));
        Ok(Body { prelude, main, workgroups: self.workgroups })
    }

    fn level(&self) -> usize {
        self.blocks.len() - 1
    }

    fn fresh(&mut self, prefix: &str, level: usize) -> Expr {
        self.names += 1;
        // The underscore keeps a counter from being named `i32`.
        let separator = if prefix == "i" { "_" } else { "" };
        Expr { text: format!("{prefix}{separator}{}", self.names).into(), level }
    }
}

/// An open loop: its counter, its iterations and the end of its bound. Empty if it runs once.
#[must_use]
pub struct Loop(Option<(Expr, u32, &'static str)>);
