//! `webnn.hpp`.

mod functions;
mod structs;
mod types;

use functions::Wrapper;
use types::{Kind, kind};

use super::model::{Api, Enum, Object, Type};

pub fn cpp(api: &Api) -> String {
    let preamble = include_str!("preamble.hpp");
    let mut code = preamble.to_owned();
    code.extend(api.enums.iter().map(enumeration));

    code += "\n";
    for item in api.structs.iter().filter(|item| kind(api, &Type::named(&item.name)) == Kind::Plain) {
        code += &format!("using {} = {};\n", &item.name[3..], item.name);
    }
    code += "\n";
    code.extend(api.objects.iter().map(|item| format!("class {};\n", &item.name[3..])));
    code.extend(structs::converted(api).iter().map(|item| format!("struct {};\n", &item.name[3..])));

    let functions = api.functions.iter().filter(|function| !function.counts_references);
    let wrappers: Vec<_> = functions.map(|function| (function, Wrapper::new(api, function))).collect();
    for Object { name: c_name, .. } in &api.objects {
        let name = &c_name[3..];
        code += &format!("\nclass {name} : public detail::Handle<{name}, {c_name}> {{\n  public:\n");
        code += "    using Handle::Handle;\n\n";
        let methods = wrappers.iter().filter(|(function, _)| function.object.as_ref() == Some(c_name));
        code.extend(methods.map(|(_, wrapper)| wrapper.declaration()));
        code += "\n  private:\n    friend Handle;\n";
        code += &format!("    static void addRef({c_name} handle) {{ wnn{name}AddRef(handle); }}\n");
        code += &format!("    static void release({c_name} handle) {{ wnn{name}Release(handle); }}\n}};\n");
    }
    code += &structs::definitions(api);
    code.extend(wrappers.iter().map(|(function, wrapper)| wrapper.definition(api, function)));

    code += "\n} // namespace wnn\n\n";
    let pushes = preamble.lines().filter(|line| line.starts_with("#pragma push_macro"));
    code.extend(pushes.map(|line| line.replace("push", "pop") + "\n"));
    code + "\n#endif // WEBNN_HPP_\n"
}

fn enumeration(item: &Enum) -> String {
    let (name, base) = (&item.name[3..], if item.is_flags { "uint64_t" } else { "uint32_t" });
    let mut code = format!("\nenum class {name} : {base} {{\n");
    code.extend(item.values.iter().map(|variant| format!("    {0} = {1}_{0},\n", variant.name, item.name)));
    code += "};\n";
    for operator in ["|", "&"].iter().filter(|_| item.is_flags) {
        code += &format!(
            "constexpr {name} operator{operator}({name} a, {name} b) {{ \
             return {name}(uint64_t(a) {operator} uint64_t(b)); }}\n"
        );
    }
    code
}
