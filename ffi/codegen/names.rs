//! Conversions between the spellings of a name.

/// `keep_dimensions` to `keepDimensions`, and `vendor_id` to `vendorID` as in `webgpu.h`.
pub fn camel_case(name: &str) -> String {
    let mut words = name.split('_').filter(|word| !word.is_empty());
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| match word {
        "id" | "ns" => name + &word.to_uppercase(),
        _ => name + &word[..1].to_uppercase() + &word[1..],
    })
}

/// The name of a Rust variant, with the acronyms in capitals that `webgpu.h` has so.
pub fn variant_name(rust: &str) -> String {
    let acronyms = ["Bgra", "D3d12", "Gpu", "Rgba", "Rgb", "Rg"];
    acronyms.iter().fold(rust.into(), |name, word| name.replace(word, &word.to_uppercase()))
}

/// `ConvTranspose2d` to `conv_transpose2d`, `GatherND` to `gather_nd` and `IsNaN` to `is_nan`.
pub fn snake_case(name: &str) -> String {
    let name = name.replace("NaN", "Nan").replace("WebGPU", "Webgpu").replace("D3D12", "D3d12");
    let letters: Vec<char> = name.chars().collect();
    let mut snake = String::new();
    for (index, letter) in letters.iter().enumerate() {
        let ends_acronym = letters.get(index + 1).is_some_and(char::is_ascii_lowercase);
        if index > 0 && letter.is_uppercase() && (!letters[index - 1].is_uppercase() || ends_acronym) {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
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
