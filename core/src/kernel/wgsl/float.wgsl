// Drivers differ in the accuracy of their built-in functions and may assume finite values, so these
// use only basic arithmetic and decide special cases on bits.

fn magnitude_bits(x: f32) -> u32 {
    return bitcast<u32>(x) & 0x7fffffffu;
}

fn is_nan(x: f32) -> bool {
    return magnitude_bits(x) > 0x7f800000u;
}

fn is_infinite(x: f32) -> bool {
    return magnitude_bits(x) == 0x7f800000u;
}

fn ordered(a: f32, b: f32) -> bool {
    return max(magnitude_bits(a), magnitude_bits(b)) <= 0x7f800000u;
}

// WGSL refuses infinities and NaNs in constant expressions, but not in calls.
fn from_bits(bits: u32) -> f32 {
    return bitcast<f32>(bits);
}

fn keep_nan(x: f32, result: f32) -> f32 {
    return select(result, x, is_nan(x));
}

fn with_sign(magnitude: f32, x: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(magnitude) | (bitcast<u32>(x) & 0x80000000u));
}

fn sign_f32(x: f32) -> f32 {
    return keep_nan(x, with_sign(f32(magnitude_bits(x) != 0u), x));
}

// `x`, given a zero that no compiler knows.
fn hidden(x: f32, zero: u32) -> f32 {
    return bitcast<f32>(bitcast<u32>(x) + zero);
}

fn significand(x: f32) -> u32 {
    return (bitcast<u32>(x) & 0x7fffffu) | 0x800000u;
}

fn is_normal(x: f32) -> bool {
    return magnitude_bits(x) - 0x800000u < 0x7f000000u;
}

// a / b - q, for normal numbers and a `q` that is within 100 ulp. The remainder is taken in integers, since
// `fma` may round twice. It is small, so its high bits can be let go.
fn quotient_error(a: f32, b: f32, q: f32) -> f32 {
    let shift = (magnitude_bits(a) >> 23u) + 150u - (magnitude_bits(b) >> 23u) - (magnitude_bits(q) >> 23u);
    let remainder = bitcast<i32>((significand(a) << (shift & 31u)) - significand(b) * significand(q));
    let ulps = f32(remainder) / f32(bitcast<i32>(significand(b)));
    return ulps * 1.1920929e-7 * bitcast<f32>(bitcast<u32>(q) & 0xff800000u);
}

// GPUs multiply by a reciprocal. That is off by an ulp or two, and is zero or infinite for an extreme divisor.
fn div_f32(dividend: f32, divisor: f32, zero: u32) -> f32 {
    let size = magnitude_bits(divisor);
    let scale = select(select(1.0, 16777216.0, size < 0x800000u), 0.25, size > 0x7e000000u);
    let a = hidden(dividend * scale, zero);
    let b = hidden(divisor * scale, zero);
    let q = hidden(a / b, zero);
    return select(q, q + quotient_error(a, b, q), is_normal(a) & is_normal(q));
}

// GPUs take the reciprocal of an approximate inverse root, which need not give 3 for 9.
fn sqrt_f32(x: f32, zero: u32) -> f32 {
    let root = hidden(sqrt(x), zero);
    return select(root, fma(quotient_error(x, root, root), 0.5, root), is_normal(x) & is_normal(root));
}

fn max_f32(a: f32, b: f32) -> f32 {
    return keep_nan(a, keep_nan(b, max(a, b)));
}

fn min_f32(a: f32, b: f32) -> f32 {
    return keep_nan(a, keep_nan(b, min(a, b)));
}

// Rounds to nearest even, which `pack2x16float` does not promise.
fn float16_bits(x: f32) -> u32 {
    let bits = magnitude_bits(x);
    let normal = min((bits - 0x37fff001u + ((bits >> 13u) & 1u)) >> 13u, 0x7c00u);
    let subnormal = u32(round(bitcast<f32>(min(bits, 0x38800000u)) * 16777216.0));
    let finite = select(normal, subnormal, bits < 0x38800000u);
    return select(finite, 0x7e00u, is_nan(x)) | ((bitcast<u32>(x) >> 16u) & 0x8000u);
}

// e^r - 1 for |r| <= ln(2) / 2, by its Taylor series.
fn expm1_near_zero(r: f32) -> f32 {
    let tail = fma(fma(fma(1.0 / 5040.0, r, 1.0 / 720.0), r, 1.0 / 120.0), r, 1.0 / 24.0);
    return fma(fma(fma(tail, r, 1.0 / 6.0), r, 0.5), r * r, r);
}

// e^r * 2^n for a whole |n| <= 250. Two factors reach both infinity and the subnormals.
fn scaled_exp(r: f32, n: f32) -> f32 {
    let first = i32(n) >> 1u;
    let second = i32(n) - first;
    return (expm1_near_zero(r) + 1.0) * bitcast<f32>((first + 127) << 23u) * bitcast<f32>((second + 127) << 23u);
}

// The same number, but a driver cannot regroup a sum across it and so undo an exact cancellation.
fn sealed(x: f32) -> f32 {
    return max(x, -1e30);
}

// x + n * ln(2). The first part of ln(2) is short, so that its product is exact.
fn add_ln2(x: f32, n: f32) -> f32 {
    return fma(n, -2.1219444e-4, sealed(fma(n, 0.693359375, x)));
}

fn exp_f32(x: f32) -> f32 {
    let bounded = clamp(x, -110.0, 90.0);
    let n = round(bounded * 1.442695);
    return keep_nan(x, scaled_exp(add_ln2(bounded, -n), n));
}

fn expm1_f32(x: f32) -> f32 {
    return select(exp_f32(x) - 1.0, expm1_near_zero(x), magnitude_bits(x) < 0x3eb17218u);
}

// (m - 1, e) such that |x| = m * 2^e and m is within a factor of sqrt(2) of 1.
fn split_exponent(x: f32) -> vec2<f32> {
    let raw = magnitude_bits(x);
    let subnormal = raw < 0x800000u;
    let bits = select(raw, bitcast<u32>(f32(raw)), subnormal);
    let exponent = bitcast<i32>(bits - 0x3f3504f3u) >> 23u;
    let mantissa = bitcast<f32>(bits - (bitcast<u32>(exponent) << 23u));
    return vec2(mantissa - 1.0, f32(exponent - select(0, 149, subnormal)));
}

// ln((1 + s) / (1 - s)) - 2s for |s| <= 1/3.
fn log_tail(s: f32) -> f32 {
    let z = s * s;
    let tail = fma(fma(fma(2.0 / 15.0, z, 2.0 / 13.0), z, 2.0 / 11.0), z, 2.0 / 9.0);
    return fma(fma(fma(tail, z, 2.0 / 7.0), z, 2.0 / 5.0), z, 2.0 / 3.0) * z * s;
}

fn log_f32(x: f32) -> f32 {
    let parts = split_exponent(x);
    let s = parts.x / (parts.x + 2.0);
    let finite = fma(parts.y, 0.693359375, fma(parts.y, -2.1219444e-4, fma(2.0, s, log_tail(s))));
    let bits = bitcast<u32>(x);
    let special = select(select(0x7fc00000u, bits, bits == 0x7f800000u), 0xff800000u, magnitude_bits(x) == 0u);
    return select(from_bits(special), finite, bits - 1u < 0x7f7fffffu);
}

// x^n for n < 32, by squaring. It is exact as long as the result has room.
fn small_power(x: f32, n: u32) -> f32 {
    let second = x * x;
    let fourth = second * second;
    let eighth = fourth * fourth;
    let low = select(1.0, x, (n & 1u) != 0u) * select(1.0, second, (n & 2u) != 0u);
    let middle = select(1.0, fourth, (n & 4u) != 0u) * select(1.0, eighth, (n & 8u) != 0u);
    return low * middle * select(1.0, eighth * eighth, (n & 16u) != 0u);
}

// y * ln|x| is carried with its rounding errors, since the exponential magnifies them.
fn pow_f32(x: f32, y: f32, zero: u32) -> f32 {
    let parts = split_exponent(x);
    let s = parts.x / (parts.x + 2.0);
    let log_rest = 2.0 * fma(-s, parts.x, fma(-2.0, s, parts.x)) / (parts.x + 2.0) + log_tail(s);
    let power = clamp(y, -1e10, 1e10);
    let twos = power * parts.y;
    let rest = power * (2.0 * s);
    let small = fma(fma(power, parts.y, -twos), 0.6931472, fma(power, log_rest, fma(power, 2.0 * s, -rest)));
    let n = round(fma(rest + small, 1.442695, twos));
    let regular = scaled_exp(add_ln2(rest, twos - n) + small, clamp(n, -200.0, 200.0));
    let extreme = abs(n) > 200.0 || magnitude_bits(x) == 0u || is_infinite(x);
    let grows = (magnitude_bits(x) > 0x3f800000u) == (y > 0.0);
    let whole = floor(power) == power;
    // The exponential may be an ulp off, which a floor or a cast would make a whole unit.
    let counted = whole && floor(x) == x && bitcast<u32>(power) < 0x42000000u;
    let exact = select(small_power(abs(x), u32(clamp(power, 0.0, 31.0))), sqrt_f32(abs(x), zero), power == 0.5);
    let finite = select(regular, exact, counted || power == 0.5);
    let magnitude = select(finite, from_bits(select(0u, 0x7f800000u, grows)), extreme);
    let odd = whole && floor(power * 0.5) * 2.0 != power;
    let undefined = !ordered(x, y) || (x < 0.0 && !whole && !is_infinite(x));
    let result = select(select(magnitude, with_sign(magnitude, x), odd), from_bits(0x7fc00000u), undefined);
    return select(result, 1.0, magnitude_bits(y) == 0u || bitcast<u32>(x) == 0x3f800000u);
}

fn sigmoid_f32(x: f32) -> f32 {
    let e = exp_f32(-abs(x));
    return select(1.0, e, x < 0.0) / (1.0 + e);
}

fn tanh_f32(x: f32) -> f32 {
    // e^y - 1, for a y that needs none of the general function's care.
    let y = 2.0 * min(abs(x), 10.0);
    let n = round(y * 1.442695);
    let power = bitcast<f32>((i32(n) + 127) << 23u);
    let e = fma(expm1_near_zero(add_ln2(y, -n)), power, sealed(power - 1.0));
    // A division by a reciprocal need not give 1 for equal numbers, and may give more.
    return keep_nan(x, with_sign(select(min(e / (e + 2.0), 1.0), 1.0, abs(x) > 9.01), x));
}

fn softplus_f32(x: f32) -> f32 {
    let e = exp_f32(-abs(x));
    let s = e / (e + 2.0);
    return max(x, 0.0) + fma(2.0, s, log_tail(s));
}

// The normal distribution's mass beyond x, for x in [0, 15]: a fit with a relative error of 3e-8.
fn normal_tail(x: f32) -> f32 {
    let t = 1.0 / fma(0.25, x, 1.0);
    let high = fma(fma(fma(0.017176813, t, -0.066116735), t, 0.059686124), t, 0.017395785);
    let middle = fma(fma(fma(high, t, 0.022202322), t, 0.08137417), t, 0.07390003);
    let fit = fma(fma(fma(middle, t, 0.09509025), t, 0.09954625), t, 0.099745) * t;
    // The square of 12 bits is exact, even where `fma` rounds twice.
    let head = bitcast<f32>(bitcast<u32>(x) & 0xfffff000u);
    let exponent = -0.5 * head * head;
    let n = round(exponent * 1.442695);
    return fit * scaled_exp(fma(0.5 * (head - x), head + x, add_ln2(exponent, -n)), n);
}

fn gelu_f32(x: f32) -> f32 {
    let distance = min(abs(x), 15.0);
    return keep_nan(x, fma(-distance, normal_tail(distance), max(x, 0.0)));
}

fn erf_f32(x: f32) -> f32 {
    let z = x * x;
    let high = fma(fma(fma(8.005481e-5, z, -0.0008053385), z, 0.0051929224), z, -0.026856054);
    let near = fma(fma(fma(high, z, 0.112836346), z, -0.3761263), z, 1.1283792) * x;
    let far = with_sign(fma(-2.0, normal_tail(min(abs(x) * 1.4142135, 15.0)), 1.0), x);
    return keep_nan(x, select(far, near, z < 1.0));
}

// A sum of weighted values over the total of the weights. That is at least 1, unless all of them vanished.
fn weighted_mean(sum: f32, total: f32) -> f32 {
    return select(sum * (1.0 / total), from_bits(0x7fc00000u), magnitude_bits(total) == 0u);
}

fn weighted_mean_or_zero(sum: f32, total: f32) -> f32 {
    return select(sum * (1.0 / total), 0.0, magnitude_bits(total) == 0u || is_nan(total));
}

// The whole product of two words, low word first.
fn wide_product(a: u32, b: u32) -> vec2<u32> {
    let low = (a & 0xffffu) * (b & 0xffffu);
    let first = (a >> 16u) * (b & 0xffffu) + (low >> 16u);
    let second = (a & 0xffffu) * (b >> 16u) + (first & 0xffffu);
    return vec2(a * b, (a >> 16u) * (b >> 16u) + (first >> 16u) + (second >> 16u));
}

// |x| / 2π modulo 1 as a 32-bit fraction, for |x| >= 1, from the digits of 1 / 2π that matter.
fn turns(x: f32) -> u32 {
    var digits = array(0u, 0x28be60dbu, 0x9391054au, 0x7f09d5f4u, 0x7d4d3770u, 0x36d8a566u, 0x4f10e410u);
    let position = max(magnitude_bits(x) >> 23u, 127u) - 118u;
    let word = position / 32u;
    let shift = position % 32u;
    let high = (digits[word] << shift) | ((digits[word + 1u] >> 1u) >> (31u - shift));
    let low = (digits[word + 1u] << shift) | ((digits[word + 2u] >> 1u) >> (31u - shift));
    return significand(x) * high + wide_product(significand(x), low).y;
}

fn sine_cosine(x: f32) -> vec2<f32> {
    let n = round(min(abs(x), 1024.0) * 0.63661975);
    var quadrant = u32(n);
    var r = fma(n, -7.549790126e-8, sealed(fma(n, -4.837512970e-4, sealed(fma(n, -1.5703125, abs(x))))));
    if (abs(x) > 1024.0) {
        let fraction = turns(x);
        quadrant = (fraction + 0x20000000u) >> 30u;
        r = f32(bitcast<i32>(fraction - (quadrant << 30u))) * 1.4629181e-9;
    }
    let z = r * r;
    let sine = fma(fma(fma(fma(1.0 / 362880.0, z, -1.0 / 5040.0), z, 1.0 / 120.0), z, -1.0 / 6.0), z * r, r);
    let tail = fma(fma(-1.0 / 3628800.0, z, 1.0 / 40320.0), z, -1.0 / 720.0);
    let cosine = fma(fma(fma(tail, z, 1.0 / 24.0), z, -0.5), z, 1.0);
    let turned = select(vec2(sine, cosine), vec2(cosine, -sine), (quadrant & 1u) != 0u);
    let result = select(turned, -turned, (quadrant & 2u) != 0u);
    let mirrored = vec2(select(result.x, -result.x, bitcast<i32>(x) < 0), result.y);
    return select(mirrored, vec2(from_bits(0x7fc00000u)), magnitude_bits(x) >= 0x7f800000u);
}

fn tan_f32(x: f32) -> f32 {
    let both = sine_cosine(x);
    return both.x / both.y;
}
