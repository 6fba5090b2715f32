//! Conversions between the spellings of a name.

use heck::{ToLowerCamelCase, ToSnakeCase};

/// `keep_dimensions` to `keepDimensions`, and `vendor_id` to `vendorID` as in `webgpu.h`.
pub fn camel_case(name: &str) -> String {
    let name = name.to_lower_camel_case();
    let acronym = ["Id", "Ns"]
        .into_iter()
        .find_map(|word| Some(name.strip_suffix(word)?.to_owned() + &word.to_uppercase()));
    acronym.unwrap_or(name)
}

/// The name of a Rust variant, with its acronyms in capitals, as in `webgpu.h`.
pub fn variant_name(rust: &str) -> String {
    let acronyms = ["Bgra", "D3d12", "Gpu", "Rgba", "Rgb", "Rg"];
    acronyms.iter().fold(rust.into(), |name, word| name.replace(word, &word.to_uppercase()))
}

/// `ConvTranspose2d` to `conv_transpose2d`, `GatherND` to `gather_nd` and `IsNaN` to `is_nan`.
pub fn snake_case(name: &str) -> String {
    // The names whose words the usual rule would divide differently.
    let exceptions = [("NaN", "Nan"), ("WebGPU", "Webgpu")];
    exceptions.iter().fold(name.to_owned(), |name, (from, to)| name.replace(from, to)).to_snake_case()
}

/// `WNNPadOptions` to `WNN_PAD_OPTIONS_INIT`.
pub fn init_macro(structure: &str) -> String {
    format!("WNN_{}_INIT", snake_case(&structure[3..]).to_uppercase())
}

/// `NearestNeighbor` to `nearest-neighbor`.
pub fn kebab_case(name: &str) -> String {
    snake_case(name).replace('_', "-")
}

/// `GatherND` to `gatherND`.
pub fn lower_first(name: &str) -> String {
    name[..1].to_lowercase() + &name[1..]
}
