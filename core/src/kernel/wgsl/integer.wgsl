// Integer arithmetic wraps, and a division by zero gives zero. A 64-bit integer is two words, the low
// one first.

fn div_u32(a: u32, b: u32) -> u32 {
    return select(a / max(b, 1u), 0u, b == 0u);
}

fn abs_i32(a: i32) -> u32 {
    return select(bitcast<u32>(a), 0u - bitcast<u32>(a), a < 0);
}

fn div_i32(a: i32, b: i32) -> i32 {
    let quotient = div_u32(abs_i32(a), abs_i32(b));
    return bitcast<i32>(select(quotient, 0u - quotient, (a < 0) != (b < 0)));
}

fn pow_u32(base: u32, exponent: u32) -> u32 {
    var result = 1u;
    var square = base;
    for (var rest = exponent; rest != 0u; rest >>= 1u) {
        result *= select(1u, square, (rest & 1u) != 0u);
        square *= square;
    }
    return result;
}

fn pow_i32(base: i32, exponent: i32) -> i32 {
    let result = bitcast<i32>(pow_u32(bitcast<u32>(base), abs_i32(exponent)));
    return select(result, 0, exponent < 0 && abs_i32(base) != 1u);
}

fn saturate_u32(x: f32) -> u32 {
    return select(select(u32(clamp(x, 0.0, 4294967040.0)), 0xffffffffu, x >= 4294967296.0), 0u, is_nan(x));
}

fn saturate_i32(x: f32) -> i32 {
    let truncated = i32(clamp(x, -2147483648.0, 2147483520.0));
    return select(select(truncated, 0x7fffffff, x >= 2147483648.0), 0, is_nan(x));
}

fn add_64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return vec2(a.x + b.x, a.y + b.y + u32(a.x + b.x < a.x));
}

fn sub_64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return vec2(a.x - b.x, a.y - b.y - u32(a.x < b.x));
}

fn mul_64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return wide_product(a.x, b.x) + vec2(0u, a.x * b.y + a.y * b.x);
}

fn less_u64(a: vec2<u32>, b: vec2<u32>) -> bool {
    return select(a.y < b.y, a.x < b.x, a.y == b.y);
}

fn less_i64(a: vec2<u32>, b: vec2<u32>) -> bool {
    return less_u64(a ^ vec2(0u, 0x80000000u), b ^ vec2(0u, 0x80000000u));
}

fn is_negative(a: vec2<u32>) -> bool {
    return a.y >= 0x80000000u;
}

fn negate_if(a: vec2<u32>, condition: bool) -> vec2<u32> {
    return select(a, sub_64(vec2(0u), a), condition);
}

fn abs_i64(a: vec2<u32>) -> vec2<u32> {
    return negate_if(a, is_negative(a));
}

fn sign_i64(a: vec2<u32>) -> vec2<u32> {
    return negate_if(vec2(u32(any(a != vec2(0u))), 0u), is_negative(a));
}

fn shift_in(a: vec2<u32>, bit: u32) -> vec2<u32> {
    return vec2((a.x << 1u) | bit, (a.y << 1u) | (a.x >> 31u));
}

// Long division. The dividend's bits leave `quotient` as the quotient's enter it.
fn div_u64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    var quotient = a;
    var rest = vec2(0u);
    for (var bit = 0u; bit < 64u; bit++) {
        let carried = is_negative(rest);
        rest = shift_in(rest, quotient.y >> 31u);
        let fits = carried || !less_u64(rest, b);
        rest = select(rest, sub_64(rest, b), fits);
        quotient = shift_in(quotient, u32(fits));
    }
    return select(quotient, vec2(0u), all(b == vec2(0u)));
}

fn div_i64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return negate_if(div_u64(abs_i64(a), abs_i64(b)), is_negative(a) != is_negative(b));
}

fn pow_u64(base: vec2<u32>, exponent: vec2<u32>) -> vec2<u32> {
    var result = vec2(1u, 0u);
    var square = base;
    for (var rest = exponent; any(rest != vec2(0u)); rest = vec2((rest.x >> 1u) | (rest.y << 31u), rest.y >> 1u)) {
        result = select(result, mul_64(result, square), (rest.x & 1u) != 0u);
        square = mul_64(square, square);
    }
    return result;
}

fn pow_i64(base: vec2<u32>, exponent: vec2<u32>) -> vec2<u32> {
    let vanishes = is_negative(exponent) && any(abs_i64(base) != vec2(1u, 0u));
    return select(pow_u64(base, abs_i64(exponent)), vec2(0u), vanishes);
}

// The bits that do not fit in a word are kept as one sticky bit, so that the result rounds once.
fn float_of_u64(a: vec2<u32>) -> f32 {
    let shift = firstLeadingBit(max(a.y, 1u));
    let top = (a.y << (31u - shift)) | ((a.x >> 1u) >> shift) | u32((a.x << (31u - shift)) != 0u);
    return select(f32(top) * bitcast<f32>((shift + 128u) << 23u), f32(a.x), a.y == 0u);
}

fn float_of_i64(a: vec2<u32>) -> f32 {
    let magnitude = float_of_u64(abs_i64(a));
    return select(magnitude, -magnitude, is_negative(a));
}

fn saturate_u64(x: f32) -> vec2<u32> {
    let high = saturate_u32(x * 2.3283064365386963e-10);
    let low = saturate_u32(fma(f32(high), -4294967296.0, x));
    return vec2(select(low, high, high == 0xffffffffu), high);
}

fn saturate_i64(x: f32) -> vec2<u32> {
    let magnitude = saturate_u64(abs(x));
    let extreme = select(vec2(0xffffffffu, 0x7fffffffu), vec2(0u, 0x80000000u), x < 0.0);
    return select(negate_if(magnitude, x < 0.0), extreme, is_negative(magnitude));
}

// An index on an axis whose last coordinate is `last`: clamped, and counted from the end if negative.
fn coordinate_i32(index: i32, last: i32) -> u32 {
    let clamped = clamp(index, -last - 1, last);
    return u32(select(clamped, clamped + last + 1, clamped < 0));
}

fn coordinate_i64(index: vec2<u32>, last: i32) -> u32 {
    let low = bitcast<i32>(index.x);
    let fits = bitcast<i32>(index.y) == (low >> 31u);
    return coordinate_i32(select(select(last, -last - 1, is_negative(index)), low, fits), last);
}
