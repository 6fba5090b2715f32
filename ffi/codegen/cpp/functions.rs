//! The C++ methods and free functions.

use super::types::{Kind, array_from_c, array_to_c, c_type, cpp_type, declare, from_c, kind, to_c};
use crate::codegen::model::{Api, Function, Member, Type};
use crate::codegen::names::lower_first;

/// One C function in C++.
#[derive(Default)]
pub struct Wrapper {
    name: String,
    result: String,
    /// Each parameter's declaration, and whether the parameter is optional.
    parameters: Vec<(String, bool)>,
    before: Vec<String>,
    arguments: Vec<String>,
    after: Vec<String>,
}

impl Wrapper {
    pub fn new(api: &Api, function: &Function) -> Self {
        let receiver = function.object.as_deref();
        let name = lower_first(&function.name[receiver.map_or(3, str::len)..]);
        let mut wrapper = Self { name, result: cpp_type(api, &function.result), ..Self::default() };

        let mut parameters = function.parameters.iter().peekable();
        if parameters.next_if(|_| receiver.is_some()).is_some() {
            wrapper.arguments.push("get()".into());
        }
        while let Some(parameter) = parameters.next() {
            // A pointer followed by its `size` becomes one parameter of bytes in C++.
            if let Type::Pointer { mutable, .. } = &parameter.ty
                && parameter.sized_by.is_some()
                && parameters.next_if(|next| next.name == "size").is_some()
            {
                let (ty, name) = (if *mutable { "MutableBytes" } else { "Bytes" }, &parameter.name);
                wrapper.add(ty, name, format!("{name}.data(), {name}.size()"));
            } else if let Some(callback) = future_callback(api, parameter) {
                wrapper.add_callback(api, parameter, callback);
            } else {
                wrapper.add_parameter(api, parameter);
            }
        }
        wrapper
    }

    fn add(&mut self, ty: &str, name: &str, argument: String) {
        self.parameters.push((declare(ty, name), false));
        self.arguments.push(argument);
    }

    fn add_parameter(&mut self, api: &Api, parameter: &Member) {
        let name = &parameter.name;
        match parameter.ty.required() {
            Type::Array { of, mutable, .. } => {
                let span = format!("Span<{}{}>", if *mutable { "" } else { "const " }, cpp_type(api, of));
                if kind(api, of) == Kind::Plain {
                    return self.add(&span, name, format!("{name}.size(), {name}.data()"));
                }
                self.before.push(format!("auto *{name}C = {};", array_to_c(api, of, name)));
                self.add(&span, name, format!("{name}.size(), {name}C"));
                if *mutable {
                    let item = from_c(api, of, &format!("{name}C[i]"));
                    self.after.push(format!(
                        "for (size_t i = 0; i < {name}.size(); i++) {name}.data()[i] = {item};"
                    ));
                }
            }
            Type::Pointer { to, mutable: true } if kind(api, to) != Kind::Plain => {
                let initial = api.structure(&c_type(to)).map_or("{}", |item| &item.initializer);
                self.before.push(format!("{} {name}C = {initial};", c_type(to)));
                self.add(&format!("{} &", cpp_type(api, to)), name, format!("&{name}C"));
                self.after.push(format!("{name} = {};", from_c(api, to, &format!("{name}C"))));
            }
            Type::Pointer { to, .. } if kind(api, to) == Kind::Struct => {
                let argument = format!("detail::address({})", to_c(api, to, name));
                self.add(&format!("const {} &", cpp_type(api, to)), name, argument);
            }
            ty => {
                let declared = match kind(api, ty) {
                    _ if ty.name() == Some("WNNStringView") => "std::string_view".into(),
                    Kind::Handle | Kind::Struct => format!("const {} &", cpp_type(api, ty)),
                    _ => cpp_type(api, ty),
                };
                self.add(&declared, name, to_c(api, ty, name));
            }
        }
        if let Some((_, is_optional)) = self.parameters.last_mut() {
            *is_optional = matches!(&parameter.ty, Type::Nullable(ty) if !matches!(**ty, Type::Pointer { mutable: true, .. }));
        }
    }

    /// The callable is moved to the heap, and freed after its one call.
    fn add_callback(&mut self, api: &Api, info: &Member, callback: &Function) {
        let values = &callback.parameters[..callback.parameters.len() - 2];
        let (mut types, mut arguments) = (vec![], vec![]);
        for Member { name, ty, .. } in values {
            if let Type::Array { of, count, .. } = ty {
                types.push(format!("std::vector<{}>", cpp_type(api, of)));
                arguments.push(array_from_c(api, of, &format!("{name}C"), &format!("{count}C")));
            } else {
                types.push(cpp_type(api, ty));
                arguments.push(from_c(api, ty, &format!("{name}C")));
            }
        }
        let received = values.iter().flat_map(Member::flatten);
        let received: Vec<_> =
            received.map(|value| declare(&c_type(&value.ty), &(value.name + "C"))).collect();
        let callable = format!("std::function<void({})>", types.join(", "));
        self.before.extend([
            "using Callback = decltype(callback);".into(),
            "auto *kept = new Callback(std::move(callback));".into(),
            format!("auto call = []({}, void *userdata, void *) {{", received.join(", ")),
            "    std::unique_ptr<Callback> owned(static_cast<Callback *>(userdata));".into(),
            format!("    (*owned)({});", arguments.join(", ")),
            "};".into(),
        ]);
        self.parameters.push(("CallbackMode mode".into(), false));
        let argument = format!(
            "{}{{nullptr, static_cast<WNNCallbackMode>(mode), call, kept, nullptr}}",
            c_type(&info.ty)
        );
        self.add(&callable, "callback", argument);
        self.after.push("if (result.id == 0) delete kept;".into());
    }

    /// The line in the class. Defaults come with the definition, when the structs are complete.
    pub fn declaration(&self) -> String {
        let parameters: Vec<_> = self.parameters.iter().map(|(text, _)| text.as_str()).collect();
        format!("    {}({}) const;\n", declare(&self.result, &self.name), parameters.join(", "))
    }

    pub fn definition(&self, api: &Api, function: &Function) -> String {
        let required =
            self.parameters.iter().rposition(|(_, is_optional)| !is_optional).map_or(0, |last| last + 1);
        let parameters = self.parameters.iter().enumerate();
        let parameters: Vec<_> = parameters
            .map(|(index, (text, _))| text.clone() + if index < required { "" } else { " = {}" })
            .collect();
        let (name, constness) = match &function.object {
            Some(class) => (format!("{}::{}", &class[3..], self.name), " const"),
            None => (self.name.clone(), ""),
        };

        let call = format!("{}({})", function.name, self.arguments.join(", "));
        let mut body = self.before.clone();
        if function.result == Type::Void {
            body.push(format!("{call};"));
            body.extend(self.after.clone());
        } else if self.after.is_empty() {
            body.push(format!("return {};", from_c(api, &function.result, &call)));
        } else {
            body.push(format!("auto result = {call};"));
            body.extend(self.after.clone());
            body.push(format!("return {};", from_c(api, &function.result, "result")));
        }
        if body.iter().any(|line| line.contains("arena")) {
            body.insert(0, "detail::Arena arena;".into());
        }
        let (signature, body) = (declare(&self.result, &name), body.join("\n    "));
        format!("\ninline {signature}({}){constness} {{\n    {body}\n}}\n", parameters.join(", "))
    }
}

/// The callback of `parameter`, if that is the callback info of a future.
fn future_callback<'a>(api: &'a Api, parameter: &Member) -> Option<&'a Function> {
    let field = |name| api.structure(parameter.ty.name()?)?.fields.iter().find(|field| field.name == name);
    let callback = field("mode").and(field("callback"))?.ty.name()?;
    api.callbacks.iter().find(|known| known.name == callback)
}
