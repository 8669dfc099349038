//! Hashing and smooth noise that give the same result on every machine.

/// Scrambles an integer. The constants are those of Chris Wellons's `lowbias32`.
pub(crate) fn hash(mut x: u32) -> u32 {
    x = (x ^ (x >> 16)).wrapping_mul(0x7feb_352d);
    x = (x ^ (x >> 15)).wrapping_mul(0x846c_a68b);
    x ^ (x >> 16)
}

/// A number in `0..1` that depends on both arguments.
pub(crate) fn random(stream: u32, index: u32) -> f32 {
    (hash(hash(stream) ^ index) >> 8) as f32 / (1 << 24) as f32
}

/// Rises smoothly from 0 at `from` to 1 at `to`. `from` may be the greater.
pub(crate) fn smoothstep(from: f32, to: f32, x: f32) -> f32 {
    let t = ((x - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// A smooth curve in `0..1` that takes a new random value at each whole `x`.
pub(crate) fn wander(stream: u32, x: f64) -> f32 {
    let step = x.floor() as i64 as u32;
    let (here, next) = (random(stream, step), random(stream, step.wrapping_add(1)));
    here + (next - here) * smoothstep(0.0, 1.0, (x - x.floor()) as f32)
}
