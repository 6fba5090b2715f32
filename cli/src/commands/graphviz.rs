//! Draws a compiled graph in Graphviz's language.

use std::collections::HashMap;

use webnn_core::compile::{Binding, NamedDescriptor, Place, Program};
use webnn_core::text::Plain;

/// One box for each kernel, with an arrow from those that wrote what it reads.
pub fn render(program: &Program) -> String {
    let mut lines = vec!["digraph model {".into(), "  node [shape=box, fontname=\"sans-serif\"];".into()];
    let port = |id: String, NamedDescriptor { name, descriptor }: &NamedDescriptor| {
        format!("  {id} [shape=ellipse, label={}];", quoted(&[name.clone(), descriptor.to_string()]))
    };
    lines
        .extend(program.inputs.iter().enumerate().map(|(index, input)| port(format!("input{index}"), input)));
    lines.extend(
        program.outputs.iter().enumerate().map(|(index, output)| port(format!("output{index}"), output)),
    );

    // For each range of memory, the kernels that wrote its contents, and whether any kernel has read them
    // yet.
    let mut ranges: HashMap<(Place, u64), (Vec<usize>, bool)> = HashMap::new();
    for (index, step) in program.steps.iter().enumerate() {
        let label = quoted(&[&[format!("kernel {index}")], &step.operators[..]].concat());
        lines.push(format!("  kernel{index} [label={label}];"));
        // Apart from weights and the sizes, which follow the scratch, a kernel binds what it reads and then what it writes.
        let sizes = Place::Scratch(program.scratch_blocks.len());
        let values: Vec<&Binding> = step
            .bindings
            .iter()
            .filter(|each| !matches!(each.place, Place::Weight(_)) && each.place != sizes)
            .collect();
        let Some((result, reads)) = values.split_last() else { continue };
        for read in reads {
            if let Place::Input(input) = read.place {
                lines.push(format!("  input{input} -> kernel{index};"));
            } else if let Some((writers, is_read)) = ranges.get_mut(&(read.place, read.offset)) {
                lines.extend(writers.iter().map(|writer| format!("  kernel{writer} -> kernel{index};")));
                *is_read = true;
            }
        }
        let (writers, is_read) = ranges.entry((result.place, result.offset)).or_default();
        if std::mem::take(is_read) {
            writers.clear();
        }
        writers.push(index);
        if let Place::Output(output) = result.place {
            lines.push(format!("  kernel{index} -> output{output};"));
        }
    }
    lines.join("\n") + "\n}\n"
}

/// Joins `lines` into a quoted label. Backslashes and HTML entities are escaped, since Graphviz interprets
/// them.
fn quoted(lines: &[String]) -> String {
    let escaped =
        |line| Plain::name(line).to_string().replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", lines.iter().map(escaped).collect::<Vec<_>>().join("\\n"))
}
