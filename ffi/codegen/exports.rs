//! The exports that follow from the others: reference counting, and the table of procedures.

use super::model::Object;
use super::read::Source;

pub fn exports(source: &Source) -> String {
    let mut code = String::new();
    for Object { name, .. } in &source.api.objects {
        for (export, method) in [("AddRef", "add_ref"), ("Release", "release")] {
            code += &format!(
                "#[unsafe(no_mangle)]\n\
                 pub extern \"C\" fn wnn{}{export}(handle: {}::{name}) {{ handle.{method}() }}\n",
                &name[3..],
                source.modules[name],
            );
        }
    }
    code += "fn address(name: &str) -> Option<*const ()> {\n    Some(match name {\n";
    for function in &source.api.functions {
        let module = if function.counts_references { "self" } else { &source.modules[&function.name] };
        code += &format!("        {0:?} => {module}::{0} as *const (),\n", function.name);
    }
    code + "        _ => return None,\n    })\n}\n"
}
