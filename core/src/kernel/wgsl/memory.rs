//! Loads and stores: the one place that knows how elements lie in words.
//!
//! How a buffer is best declared depends on all of its accesses, so a shader is written twice. The
//! first time, buffers are plain words and only note their accesses; [`StorageBuffer::settle`] then picks
//! the widest declaration that they all fit.
//!
//! Where float16 is native, a "word" of such a buffer is one `f16`.

use rustc_hash::FxHashSet;

use super::{Code, Expr, Index, Scalar, emit, wgsl};
use crate::graph::DataType;
use crate::kernel::primitive::PrimitiveNode;
use crate::kernel::{Access, FastPath, Traits};

/// The array element that a buffer is declared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum BufferCell {
    /// One, two or four words.
    Words(i64),
    /// Two or four words as `u64`s. A software driver's cost is per component, whatever its size.
    Longs(i64),
    /// For stores of less than a word.
    Atomic,
}

impl BufferCell {
    fn words(self) -> i64 {
        match self {
            Self::Words(words) | Self::Longs(words) => words,
            Self::Atomic => 1,
        }
    }
}

/// One element to write.
pub struct ElementStore {
    pub index: Index,
    pub value: Scalar,
    /// Absent if the store always happens.
    pub guard: Option<Expr>,
}

/// A word, or the part of it that `mask` selects, to write.
struct WordStore {
    index: Index,
    bits: Expr,
    mask: Option<Expr>,
    guard: Option<Expr>,
}

/// One storage buffer.
pub struct StorageBuffer {
    name: String,
    data_type: DataType,
    /// Whether the words are `f16`s.
    halves: bool,
    words: u64,
    pub access: Access,
    cell: BufferCell,
    read: FxHashSet<Index>,
    /// The widest store, in words, that fits every store so far. Zero if one wrote less than a word.
    store_width: Option<i64>,
    /// Whether several invocations may write the same element.
    pub contended: bool,
}

impl StorageBuffer {
    /// The buffer that holds `node`.
    pub fn new(name: String, node: &PrimitiveNode, access: Access, traits: &Traits) -> Self {
        let data_type = node.data_type;
        let halves = data_type == DataType::Float16 && traits.has(FastPath::NativeFloat16);
        let (words, cell, read) =
            (node.bytes() / if halves { 2 } else { 4 }, BufferCell::Words(1), FxHashSet::default());
        Self { name, data_type, halves, words, access, cell, read, store_width: None, contended: false }
    }

    /// The number of elements in a word, or 1 for 64-bit elements.
    fn per_word(&self) -> u32 {
        if self.halves { 1 } else { (32 / self.data_type.bits()).max(1) }
    }

    /// Chooses the declaration from the accesses so far. Returns whether it changed.
    pub fn settle(&mut self, traits: &Traits) -> bool {
        let fits = |&width: &i64| {
            let aligned = self.read.iter().all(|index| index.steps_by(width));
            let cells: FxHashSet<_> = self
                .read
                .iter()
                .map(Index::split_constant)
                .map(|(base, at)| (base, at.div_euclid(width)))
                .collect();
            let well_used = self.read.len() * 4 >= cells.len() * width as usize * 3;
            self.words.is_multiple_of(width as u64)
                && aligned
                && well_used
                && width <= self.store_width.unwrap_or(4)
        };
        self.cell = match [4, 2].into_iter().find(fits) {
            _ if self.store_width == Some(0) => BufferCell::Atomic,
            Some(width) if traits.pairs_words() => BufferCell::Longs(width),
            width => BufferCell::Words(width.unwrap_or(1)),
        };
        self.cell != BufferCell::Words(1)
    }

    pub fn declaration(&self, binding: usize) -> String {
        let mode = if self.access == Access::Read { "read" } else { "read_write" };
        let word = if self.halves { "f16" } else { "u32" };
        let element = match self.cell {
            BufferCell::Words(1) => word.into(),
            BufferCell::Words(words) => format!("vec{words}<{word}>"),
            BufferCell::Longs(2) => "u64".into(),
            BufferCell::Longs(_) => "vec2<u64>".into(),
            BufferCell::Atomic => "atomic<u32>".into(),
        };
        format!("@group(0) @binding({binding}) var<storage, {mode}> {}: array<{element}>;\n", self.name)
    }

    pub fn load(&mut self, code: &mut Code, index: &Index) -> Scalar {
        let (data_type, bits) = (self.data_type, self.data_type.bits());
        if bits == 64 {
            let index = code.confine(index, self.words / 2);
            let [low, high] = [0, 1].map(|half| self.load_word(code, index.clone() * 2 + half));
            return Scalar::loaded(data_type, emit!(code, "vec2({}, {})", low, high));
        }
        let index = code.confine(index, self.words * u64::from(self.per_word()));
        let (word, position) = code.divide(&index, self.per_word().into());
        let word = self.load_word(code, word);
        code.features.float16 |= self.halves;
        match data_type {
            _ if self.halves => Scalar::half(word),
            _ if bits < 32 => Scalar::field(data_type, word, code.render(&(position * bits.into()))),
            DataType::Float32 => Scalar::loaded(data_type, emit!(code, "bitcast<f32>({})", word)),
            DataType::Int32 => Scalar::loaded(data_type, emit!(code, "bitcast<i32>({})", word)),
            _ => Scalar::loaded(data_type, word),
        }
    }

    fn load_word(&mut self, code: &mut Code, index: Index) -> Expr {
        let (cell, part) = code.divide(&index, self.cell.words() as u64);
        self.read.insert(index);
        let (name, cell) = (&self.name, code.render(&cell));
        let cell = emit!(code, "{name}[{}]", cell);
        match self.cell {
            BufferCell::Words(1) | BufferCell::Atomic => cell,
            BufferCell::Words(_) => {
                let part = code.render(&part);
                emit!(code, "{}[{}]", cell, part)
            }
            BufferCell::Longs(words) => {
                let (long, half) = code.divide(&part, 2);
                let (long, shift) = (code.render(&long), code.render(&(half * 32)));
                let long = if words == 2 { cell } else { emit!(code, "{}[{}]", cell, long) };
                emit!(code, "u32({} >> {})", long, shift)
            }
        }
    }

    /// Writes elements, neighbours together.
    pub fn store(&mut self, code: &mut Code, mut stores: Vec<ElementStore>) {
        stores.sort_by(|a, b| a.index.cmp(&b.index));
        let words = self.pack(code, &stores);
        let whole = |width: i64| {
            words.chunks(width as usize).all(|run| {
                run.iter().all(|word| word.mask.is_none())
                    && is_run(run.iter().map(|word| (&word.index, &word.guard)), width)
            })
        };
        let width = [4, 2, 1].into_iter().find(|&width| whole(width)).unwrap_or(0);
        self.store_width = Some(width.min(self.store_width.unwrap_or(4)));
        for run in words.chunks(self.cell.words() as usize) {
            let (cell, _) = code.divide(&run[0].index, self.cell.words() as u64);
            let cell = code.confine(&cell, self.words / self.cell.words() as u64);
            let statement = self.statement(code, &cell, run);
            code.line(match &run[0].guard {
                Some(guard) => wgsl!("if ({}) {{ {} }}", guard, statement),
                None => statement,
            });
        }
    }

    fn statement(&self, code: &mut Code, cell: &Index, run: &[WordStore]) -> Expr {
        let (name, cell) = (&self.name, code.render(cell));
        let (cell, bits) = (wgsl!("{name}[{}]", cell), &run[0].bits);
        let parts: Vec<Expr> = match (self.cell, &run[0].mask) {
            (BufferCell::Atomic, None) => return wgsl!("atomicStore(&{}, {});", cell, bits),
            // Two writers of one element must not mix their bits.
            (BufferCell::Atomic, Some(mask)) if self.contended => {
                code.spend(64);
                let exchange =
                    wgsl!("atomicCompareExchangeWeak(&{}, old, (old & ~{}) | {})", cell, mask, bits);
                return wgsl!(
                    "loop {{ let old = atomicLoad(&{}); if ({}.exchanged) {{ break; }} }}",
                    cell,
                    exchange
                );
            }
            (BufferCell::Atomic, Some(mask)) => {
                return wgsl!("atomicAnd(&{}, ~{}); atomicOr(&{}, {});", cell, mask, cell, bits);
            }
            (BufferCell::Words(_), _) => run.iter().map(|word| word.bits.clone()).collect(),
            (BufferCell::Longs(_), _) => run
                .chunks(2)
                .map(|pair| wgsl!("u64({}) | (u64({}) << 32u)", pair[0].bits, pair[1].bits))
                .collect(),
        };
        match (parts.len(), Expr::join(&parts, ", ")) {
            (1, part) => wgsl!("{} = {};", cell, part),
            (length, parts) => wgsl!("{} = vec{length}({});", cell, parts),
        }
    }

    fn pack(&self, code: &mut Code, stores: &[ElementStore]) -> Vec<WordStore> {
        let bits = self.data_type.bits();
        let per_word = self.per_word() as usize;
        let (mut words, mut rest) = (Vec::new(), stores);
        while let Some(ElementStore { index, value, guard }) = rest.first() {
            let mut push =
                |index, bits, mask| words.push(WordStore { index, bits, mask, guard: guard.clone() });
            let run = &rest[..per_word.min(rest.len())];
            let whole = is_run(run.iter().map(|store| (&store.index, &store.guard)), per_word as i64);
            let (word, position) = code.divide(index, per_word as u64);
            let mut packed = self.bits(code, value);
            if bits == 64 {
                push(word.clone() * 2, emit!(code, "{}.x", packed), None);
                push(word * 2 + 1, emit!(code, "{}.y", packed), None);
            } else if whole {
                for (position, store) in run.iter().enumerate().skip(1) {
                    let (element, shift) = (self.bits(code, &store.value), position as u32 * bits);
                    packed = emit!(code, "{} | ({} << {shift}u)", packed, element);
                }
                push(word, packed, None);
            } else {
                let (shift, ones) = (code.render(&(position * bits.into())), (1u32 << bits) - 1);
                push(
                    word,
                    emit!(code, "{} << {}", packed, shift),
                    Some(emit!(code, "{ones:#x}u << {}", shift)),
                );
            }
            rest = &rest[if whole { per_word } else { 1 }..];
        }
        words
    }

    /// The stored form of a value, in the low bits.
    fn bits(&self, code: &mut Code, scalar: &Scalar) -> Expr {
        if self.data_type == DataType::Float16 {
            return code.half(scalar);
        }
        let (value, bits) = (code.final_value(scalar), self.data_type.bits());
        match scalar.type_name() {
            "i32" if bits < 32 => emit!(code, "extractBits(bitcast<u32>({}), 0u, {bits}u)", value),
            "i32" | "f32" => emit!(code, "bitcast<u32>({})", value),
            _ => value,
        }
    }
}

/// Whether these are `length` consecutive indices from a multiple of `length`, under one guard.
fn is_run<'a>(items: impl Iterator<Item = (&'a Index, &'a Option<Expr>)>, length: i64) -> bool {
    let items: Vec<_> = items.collect();
    let (first, guard) = items[0];
    items.len() as i64 == length
        && first.steps_by(length)
        && first.split_constant().1 % length == 0
        && items.iter().zip(0..).all(|(item, offset)| *item.0 == first.clone() + offset && item.1 == guard)
}
