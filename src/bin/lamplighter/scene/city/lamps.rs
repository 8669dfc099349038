//! A district's fixed lamps.

use bevy::prelude::*;
use bevy_lamplighter::prelude::*;

use super::{
    blocks::HALF_BUILDING,
    plan::{Block, District, PITCH},
};

/// From the centre line of a street to its lamps.
const KERB: f32 = 5.2;
/// Every so many streets is an avenue.
const AVENUE: i32 = 6;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Sodium,
    Lantern,
    Led,
    Avenue,
    PinkSign,
    BlueSign,
    Porch,
    Beacon,
}

impl Kind {
    const ALL: [Self; 8] = [
        Self::Sodium,
        Self::Lantern,
        Self::Led,
        Self::Avenue,
        Self::PinkSign,
        Self::BlueSign,
        Self::Porch,
        Self::Beacon,
    ];

    fn lamp(self) -> Lamp {
        match self {
            Self::Sodium => Lamp::street().with_lumens(10_000.0).with_kelvin(2200.0),
            Self::Lantern => Lamp::new(5000.0, 14.0).with_kelvin(2900.0),
            Self::Led => Lamp::new(14_000.0, 18.0).with_kelvin(5200.0).with_beam(0.8, 1.25),
            Self::Avenue => Lamp::new(34_000.0, 22.0).with_kelvin(2700.0),
            Self::PinkSign => Lamp::new(2500.0, 8.0).with_color(LinearRgba::rgb(1.0, 0.12, 0.45)),
            Self::BlueSign => Lamp::new(2500.0, 8.0).with_color(LinearRgba::rgb(0.1, 0.6, 1.0)),
            Self::Porch => Lamp::new(900.0, 6.0).with_kelvin(3000.0),
            Self::Beacon => Lamp::new(1500.0, 5.0).with_color(LinearRgba::RED),
        }
    }

    fn height(self) -> f32 {
        match self {
            Self::Sodium | Self::Led => 7.0,
            Self::Lantern => 5.0,
            Self::Avenue => 10.0,
            _ => 3.2,
        }
    }
}

pub fn of(district: &District) -> LampSet {
    let lamps = district.blocks.iter().flat_map(|block| on_block(block).take(block.lamps as usize));
    let (lamps, mut set): (Vec<_>, _) = (lamps.collect(), LampSet::default());
    let switch = Switch::below(-1f32.to_radians()).with_stagger(1200.0).with_warm_up(1.0);
    for kind in Kind::ALL.into_iter().filter(|kind| lamps.iter().any(|lamp| lamp.0 == *kind)) {
        let places =
            lamps.iter().filter(|lamp| lamp.0 == kind).map(|(_, at)| *at - district.origin());
        let place = |at| Transform::from_translation(at).looking_to(Vec3::NEG_Y, Vec3::Z);
        set.add(kind.lamp(), switch, places.map(place));
    }
    set
}

/// Two on each of its four kerbs, which with the block opposite makes one every 12 m. Then two on
/// its building.
fn on_block(block: &Block) -> impl Iterator<Item = (Kind, Vec3)> {
    let usual = match block.quarter {
        ..0.25 => Kind::Led,
        ..0.62 => Kind::Sodium,
        _ => Kind::Lantern,
    };
    let sides = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
    let street = sides.into_iter().flat_map(move |side| {
        let street = (block.cell + side.max(IVec2::ZERO)).dot(side.abs());
        let kind = if street % AVENUE == 0 { Kind::Avenue } else { usual };
        [-18.0, 6.0].map(|along| {
            let at = side.as_vec2() * (PITCH / 2.0 - KERB) + side.perp().as_vec2() * along;
            (kind, block.centre() + vec3(at.x, kind.height(), at.y))
        })
    });
    let mut rng = block.rng(1);
    let on_building = [0, 1].map(|number| {
        if number == 0 && block.height() > 40.0 {
            return (Kind::Beacon, block.centre().with_y(block.height() + 2.0));
        }
        let side = sides[rng.u32(..4) as usize].as_vec2();
        let at =
            side * (HALF_BUILDING + 0.7) + side.perp() * HALF_BUILDING * (1.6 * rng.f32() - 0.8);
        let sign = if rng.bool() { Kind::PinkSign } else { Kind::BlueSign };
        let kind = if rng.f32() < 0.05 + 0.6 * block.density { sign } else { Kind::Porch };
        (kind, block.centre() + vec3(at.x, kind.height(), at.y))
    });
    street.chain(on_building)
}
