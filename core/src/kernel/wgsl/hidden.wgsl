// These take the place of their namesakes for a compiler that folds special floats. It can neither see a constant
// through them nor take a test of bits for one of floats. No two of their operators and `hide`'s cancel.

fn magnitude_bits(x: f32) -> u32 {
    return (bitcast<u32>(x) | hidden_zero) & 0x7fffffffu;
}

fn from_bits(bits: u32) -> f32 {
    return bitcast<f32>(bits ^ hidden_zero);
}
