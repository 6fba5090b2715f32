//! Generates the table in `docs/operators.md` from the one that the builder validates with.

use std::fmt::Write;
use std::{env, fs};

use webnn_core::graph::{DataType, DataTypes, GRAPH_OPERANDS, OPERATORS, OperandLimits};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/operators.md");
const MARKER: &str =
    "<!-- The rest is generated: WEBNN_UPDATE_DOCS=1 cargo test -p webnn-core --test operators page -->\n";

#[test]
fn the_page_lists_what_the_builder_takes() {
    let page = fs::read_to_string(PAGE).unwrap().replace("\r\n", "\n");
    let expected = [page.split_once(MARKER).unwrap().0, MARKER, &table()].concat();
    if env::var_os("WEBNN_UPDATE_DOCS").is_some() {
        fs::write(PAGE, &expected).unwrap();
    } else {
        assert!(page == expected, "docs/operators.md is stale; the comment in it says how to update it");
    }
}

fn table() -> String {
    let mut table = String::from("\n| Operator | Operands | Data types | Ranks |\n|---|---|---|---|\n");
    rows(&mut table, "(a graph)", GRAPH_OPERANDS.iter());
    for (name, signature) in &OPERATORS {
        rows(&mut table, &format!("`{name}`"), signature.operands());
    }
    table
}

/// One row for each set of operands with the same limits.
fn rows<'a>(table: &mut String, mut operator: &str, operands: impl Iterator<Item = &'a OperandLimits>) {
    let mut rows: Vec<(Vec<&str>, String)> = Vec::new();
    for &OperandLimits { name, data_types, min_rank, max_rank, .. } in operands {
        let ranks =
            if min_rank == max_rank { format!("{min_rank}") } else { format!("{min_rank}-{max_rank}") };
        let limits = format!("{} | {ranks}", describe(data_types));
        match rows.iter_mut().find(|row| row.1 == limits) {
            Some(row) => row.0.push(name),
            None => rows.push((vec![name], limits)),
        }
    }
    for (names, limits) in rows {
        writeln!(table, "| {operator} | {} | {limits} |", names.join(", ")).unwrap();
        operator = "";
    }
}

fn describe(data_types: DataTypes) -> String {
    let standard = DataType::ALL.iter().all(|&each| each.bits() == 4 || data_types.contains(each));
    let listed = data_types.iter().filter(|each| !standard || each.bits() == 4).map(DataType::name);
    standard.then_some("any").into_iter().chain(listed).collect::<Vec<_>>().join(", ")
}
