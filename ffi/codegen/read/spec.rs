//! The names that the W3C specification has for parts of the interface.

use super::Source;
use crate::codegen::names::lower_first;

/// Types outside `ffi/operators` that the specification names alike, with `ML` in place of `WNN`.
const TYPES: [&str; 11] = [
    "WNNContext",
    "WNNContextOptions",
    "WNNGraph",
    "WNNGraphBuilder",
    "WNNNumber",
    "WNNOperand",
    "WNNOperandDataType",
    "WNNOperandDescriptor",
    "WNNPowerPreference",
    "WNNTensor",
    "WNNTensorDescriptor",
];

/// Functions other than operators, each with the method that it implements.
const METHODS: [(&str, &str); 14] = [
    ("wnnInstanceCreateContextAsync", "createContext"),
    ("wnnContextCreateTensor", "createTensor"),
    ("wnnContextCreateConstantTensor", "createConstantTensor"),
    ("wnnContextDestroy", "destroy"),
    ("wnnContextDispatch", "dispatch"),
    ("wnnContextReadTensorAsync", "readTensor"),
    ("wnnContextWriteTensor", "writeTensor"),
    ("wnnGraphBuilderBuildAsync", "build"),
    ("wnnGraphBuilderConstant", "constant"),
    ("wnnGraphBuilderConstantScalar", "constant"),
    ("wnnGraphBuilderConstantTensor", "constant"),
    ("wnnGraphBuilderInput", "input"),
    ("wnnGraphDestroy", "destroy"),
    ("wnnTensorDestroy", "destroy"),
];

pub fn add_spec_names(Source { api, modules }: &mut Source) {
    // Everything in `ffi/operators` is in the specification, except the operators for sizes that vary.
    let is_operator = |name: &str| {
        modules.get(name).and_then(|module| family(module)).is_some_and(|family| family != "dynamic")
    };
    let type_name =
        |name: &str| (TYPES.contains(&name) || is_operator(name)).then(|| format!("ML{}", &name[3..]));

    api.objects.iter_mut().for_each(|item| item.spec_name = type_name(&item.name));
    api.enums.iter_mut().for_each(|item| item.spec_name = type_name(&item.name));
    api.structs.iter_mut().for_each(|item| item.spec_name = type_name(&item.name));
    for function in &mut api.functions {
        function.spec_name = match METHODS.iter().find(|(name, _)| *name == function.name) {
            Some((_, method)) => Some((*method).into()),
            None if is_operator(&function.name) => {
                function.name.strip_prefix("wnnGraphBuilder").map(lower_first)
            }
            None => None,
        };
    }
}

/// The family of the operators in a module.
pub fn family(module: &str) -> Option<&str> {
    module.strip_prefix("crate::operators::")
}
