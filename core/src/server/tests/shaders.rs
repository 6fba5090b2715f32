//! Shaders that would harm the server's compilers, or escape its checks.

use super::*;

/// `count` lines, of which each is made from the number of the one before it and its own.
fn chain(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (1..=count).map(|number| line(number - 1, number)).collect()
}

fn jumps(keyword: &str, count: usize) -> String {
    format!("if a[0] == 1u {{ {keyword}; }} a[1]++;").repeat(count)
}

#[test]
fn a_harmful_shader_is_refused_and_the_client_goes_on() {
    let doubling_calls = chain(40, |last, own| format!("fn f{own}() {{ f{last}(); f{last}(); }}"));
    let doubling_constants = chain(40, |last, own| format!("const c{own} = array(c{last}, c{last});"));
    let doubling_values = chain(24, |last, own| format!("let v{own} = array(v{last}, v{last});"));
    let long_chain = chain(20_000, |last, own| format!("fn f{own}() {{ f{last}(); }}"));
    let cases = [
        (kernel("", &format!("a[0] = b[0]{};", " + b[0]".repeat(50_000))), "too long"),
        (kernel("", &format!("a[0] = b[0]{};", " + b[0] //;\n".repeat(50_000))), "too long"),
        (kernel("", &format!("a[0] = b[0]{};", " + b[0] /*;*/".repeat(50_000))), "block comment"),
        (kernel("", &format!("{}{}", "{".repeat(100), "}".repeat(100))), "nested too deeply"),
        (kernel("", &format!("{} {{}}", "if a[0] == 1u {} else ".repeat(20_000))), "`else`"),
        (kernel("", &jumps("return", 20_000)), "`return`"),
        (kernel("", &format!("loop {{ {} }}", jumps("break", 20_000))), "`break`"),
        (kernel("", &format!("loop {{ {} }}", jumps("continue", 20_000))), "`continue`"),
        (kernel(&format!("fn f0() {{}} {long_chain}"), "f20000();"), "`fn`"),
        (kernel(&format!("fn f0() {{ a[0]++; }} {doubling_calls}"), "f40();"), "inlined"),
        (kernel(&format!("const c0 = 1u; {doubling_constants}"), ""), "`const`"),
        (kernel("", &format!("let v0 = a[0]; {doubling_values}")), "too large arrays"),
        (kernel("", "a[0] = array<u32, 500000000>()[0];"), "array type"),
        (kernel("", "var x: u32 = array <u32, 500000000>()[0];"), "array type"),
        (kernel("struct S { x: array<u32, 500000000> }", "a[0] = S().x[0];"), "array type"),
        (kernel("", "var x: array<u32, 500000000>; a[0] = x[a[1]];"), "too large arrays"),
        (kernel("var<private> x: array<u32, 500000000>;", "a[0] = x[a[1]];"), "too large arrays"),
        (kernel("var<workgroup> x: array<u32, 500000000>;", "a[0] = x[a[1]];"), "more memory"),
        (kernel("", "").replace("size(1)", "size(1024, 1024)"), "more invocations"),
        (kernel("", "").replace("main", "other"), "one entry point"),
        (kernel("@compute @workgroup_size(1) fn second() {}", ""), "one entry point"),
        (kernel("@group(1) @binding(0) var<storage> c: u32;", ""), "not as the pipeline describes"),
        (kernel("@group(0) @binding(2) var<storage> c: u32;", ""), "not as the pipeline describes"),
        (kernel("", "").replacen("storage, read_write", "storage", 1), "not as the pipeline describes"),
        (kernel("fn poke(p: ptr<storage, u32, read_write>) { *p = 1u; }", "poke(&a[0]);"), "invalid"),
        (kernel("", "let \u{e9} = 1;"), "not ASCII"),
        (kernel("", &" ".repeat(MAX_SHADER_BYTES)), "the limit is"),
        (kernel("", "nonsense"), "invalid"),
        // The stride of a matrix would take it anywhere.
        (
            "enable wgpu_cooperative_matrix;".to_owned()
                + &kernel("", "coopStore(coop_mat8x8<f32, C>(), &a[0], 1000000u);")
                    .replacen("<u32>", "<f32>", 1),
            "invalid",
        ),
    ];
    let [host, _] = hosts();
    let mut client = Hostile::new(&host);
    for (wgsl, cause) in cases {
        assert_says(client.pipeline(&wgsl), cause);
    }
    assert_says(client.pipeline_of(&kernel("", ""), &[Access::ReadWrite; 2000]), "more bindings");
    assert_eq!(client.server.usage(), WireUsage::default());

    let [a, b] = [(); 2].map(|()| span(client.buffer(4), 0, 4));
    client.run(&kernel("", "b[0] = 5u + 7u / a[0] * a[0]; // no trap\n"), a, b).unwrap();
    assert_eq!(client.read(b), Ok(vec![5]));
}

/// Whether each compiles matters less than that the server's stack holds.
#[test]
fn the_deepest_shaders_of_the_dialect_fit_the_stack() {
    let nest = |expression: String| {
        let chain = "if a[0] == 1u {} else ".repeat(31);
        kernel(
            "",
            &format!("let x = b[0]; {chain}{} a[0] = {expression}; {}", "{".repeat(30), "}".repeat(30)),
        )
    };
    let calls = chain(250, |last, own| format!("fn f{own}() {{ f{last}(); }}"));
    let shaders = [
        nest(format!("x{}", "+x".repeat(150))),
        nest(format!("{}x", "~".repeat(150))),
        nest(format!("{}x{}", "abs(".repeat(75), ")".repeat(75))),
        nest(format!("u32(x==1u{})", "||x>1u".repeat(50))),
        kernel(&format!("fn f0() {{ a[0]++; }} {calls}"), "f250();"),
        kernel("", &jumps("return", 512)),
        kernel("", &format!("loop {{ {} {} }}", jumps("break", 256), jumps("continue", 256))),
    ];
    let [host, _] = hosts();
    let mut client = Hostile::new(&host);
    for wgsl in shaders {
        if let Err(error) = client.pipeline(&wgsl) {
            assert!(error.message().contains("limit"), "{error}");
        }
    }
    assert!(client.server.usage().object_count >= 3);
}

#[track_caller]
fn assert_refused(wgsl: &str, cause: &str) {
    let [host, _] = hosts();
    assert_says(Hostile::new(&host).pipeline(wgsl), cause);
}

/// naga orders declarations by recursion, before it finds that one variable cannot name another.
#[test]
fn a_long_chain_of_global_variables_is_refused() {
    let globals = chain(50_000, |last, own| format!("var g{last}=g{own};"));
    assert_refused(&kernel(&globals, ""), "global variables");
}

/// A driver copies the array element by element, and keeps it in each invocation's own memory.
#[test]
fn a_large_array_cannot_be_loaded_whole() {
    let wgsl = kernel("", "let all = a; b[0] = all[b[1]];").replacen("array<u32>", "array<u32, 9000>", 1);
    assert_refused(&wgsl, "too large arrays");
}

/// naga's HLSL has a line for each word of padding.
#[test]
fn a_struct_cannot_be_padded() {
    for attribute in ["@size(1000000000)", "@ align(268435456)"] {
        let declaration = format!("struct S {{ x: u32, {attribute} y: u32, z: u32 }}");
        assert_refused(&kernel(&declaration, "var s: S; a[0] = s.z;"), "attribute");
    }
}
