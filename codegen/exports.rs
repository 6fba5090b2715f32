//! The exports that follow from the others: reference counting, and the table of procedures.

use super::model::{Api, Handle};

pub fn exports(api: &Api) -> String {
    let mut code = String::new();
    for Handle { name, module, .. } in &api.handles {
        for (export, method) in [("AddRef", "add_ref"), ("Release", "release")] {
            code += &format!(
                "#[unsafe(no_mangle)]\n\
                 pub extern \"C\" fn wnn{}{export}(handle: {module}::{name}) {{ handle.{method}() }}\n",
                &name[3..],
            );
        }
    }
    code += "fn address(name: &str) -> Option<*const ()> {\n    Some(match name {\n";
    for function in &api.functions {
        code += &format!("        {0:?} => {1}::{0} as *const (),\n", function.name, function.module);
    }
    code + "        _ => return None,\n    })\n}\n"
}
