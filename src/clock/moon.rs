//! The moon's orbit: the largest terms of ELP-2000/82, as tabulated in Jean Meeus, *Astronomical
//! Algorithms*, chapter 47. The terms left out add up to about 0.01°.

use bevy::math::{DVec3, DVec4};

/// Multiples of D, M, M′ and F; the sine term of longitude in 10⁻⁶ degrees; the cosine term of
/// distance in kilometres.
#[rustfmt::skip]
const LONGITUDE_AND_DISTANCE: [([i8; 4], i32, i32); 32] = [
    ([0, 0, 1, 0], 6_288_774, -20_905), ([2, 0, -1, 0], 1_274_027, -3699),
    ([2, 0, 0, 0], 658_314, -2956), ([0, 0, 2, 0], 213_618, -570),
    ([0, 1, 0, 0], -185_116, 49), ([0, 0, 0, 2], -114_332, -3),
    ([2, 0, -2, 0], 58_793, 246), ([2, -1, -1, 0], 57_066, -152),
    ([2, 0, 1, 0], 53_322, -171), ([2, -1, 0, 0], 45_758, -205),
    ([0, 1, -1, 0], -40_923, -130), ([1, 0, 0, 0], -34_720, 109),
    ([0, 1, 1, 0], -30_383, 105), ([2, 0, 0, -2], 15_327, 10),
    ([0, 0, 1, 2], -12_528, 0), ([0, 0, 1, -2], 10_980, 80),
    ([4, 0, -1, 0], 10_675, -35), ([0, 0, 3, 0], 10_034, -23),
    ([4, 0, -2, 0], 8548, -22), ([2, 1, -1, 0], -7888, 24),
    ([2, 1, 0, 0], -6766, 31), ([1, 0, -1, 0], -5163, -8),
    ([1, 1, 0, 0], 4987, -17), ([2, -1, 1, 0], 4036, -13),
    ([2, 0, 2, 0], 3994, -10), ([4, 0, 0, 0], 3861, -12),
    ([2, 0, -3, 0], 3665, 14), ([0, 1, -2, 0], -2689, -7),
    ([2, 0, -1, 2], -2602, 0), ([2, -1, -2, 0], 2390, 10),
    ([1, 0, 1, 0], -2348, 6), ([2, -2, 0, 0], 2236, -10),
];

/// Multiples of D, M, M′ and F; the sine term of latitude in 10⁻⁶ degrees.
#[rustfmt::skip]
const LATITUDE: [([i8; 4], i32); 20] = [
    ([0, 0, 0, 1], 5_128_122), ([0, 0, 1, 1], 280_602), ([0, 0, 1, -1], 277_693),
    ([2, 0, 0, -1], 173_237), ([2, 0, -1, 1], 55_413), ([2, 0, -1, -1], 46_271),
    ([2, 0, 0, 1], 32_573), ([0, 0, 2, 1], 17_198), ([2, 0, 1, -1], 9266),
    ([0, 0, 2, -1], 8822), ([2, -1, 0, -1], 8216), ([2, 0, -2, -1], 4324),
    ([2, 0, 1, 1], 4200), ([2, 1, 0, -1], -3359), ([2, -1, -1, 1], 2463),
    ([2, -1, 0, 1], 2211), ([2, -1, -1, -1], 2065), ([0, 1, -1, -1], -1870),
    ([4, 0, -1, -1], 1828), ([0, 1, 0, 1], -1794),
];

/// The moon from the Earth's centre, in kilometres, with X to the equinox of date and Z to the
/// ecliptic's north pole. `t` is in Julian centuries of terrestrial time since J2000.
pub(super) fn ecliptic_position(t: f64) -> DVec3 {
    let angle = |at: f64, rate: f64, drift: f64| (at + t * (rate + t * drift)).to_radians();
    let mean_longitude = angle(218.316_447_7, 481_267.881_234_21, -0.001_578_6);
    let arguments = DVec4::new(
        angle(297.850_192_1, 445_267.111_403_4, -0.001_881_9),
        angle(357.529_109_2, 35_999.050_290_9, -0.000_153_6),
        angle(134.963_396_4, 477_198.867_505_5, 0.008_741_4),
        angle(93.272_095_0, 483_202.017_523_3, -0.003_653_9),
    );
    let argument = |multiples: [i8; 4]| DVec4::from(multiples.map(f64::from)).dot(arguments);

    let (mut longitude, mut distance) = (0.0, 385_000.56);
    for (multiples, of_longitude, of_distance) in LONGITUDE_AND_DISTANCE {
        let (sin, cos) = argument(multiples).sin_cos();
        longitude += f64::from(of_longitude) * sin;
        distance += f64::from(of_distance) * cos;
    }
    let latitude: f64 = LATITUDE.iter().map(|&(m, size)| f64::from(size) * argument(m).sin()).sum();

    let (sin_lon, cos_lon) = (mean_longitude + (longitude * 1e-6).to_radians()).sin_cos();
    let (sin_lat, cos_lat) = (latitude * 1e-6).to_radians().sin_cos();
    distance * DVec3::new(cos_lat * cos_lon, cos_lat * sin_lon, sin_lat)
}
