// The light of the lamps at a point. A game's own shader may import `lamp_illuminance` and
// `lamp_luminance`; see `WithLampsPlugin`. Multiply either by `view.exposure`.

#define_import_path bevy_lamplighter::lamps

#import bevy_lamplighter::{
    constants::{ADDRESS_SHIFT, GRAIN, SIZE_SHIFT, ZOOM_STEPS},
    surface::{Surface, reflected},
    tables::{Lamp, bytes, field, frame, lists_at, lit_levels, next_lamp, shadow_word},
}

// How much of a lamp a surface sees past the blockers, from the tile that `shadow/tile.rs` traced.
fn lamp_visibility(lamp: Lamp, to_lamp: vec3<f32>, distance: f32, normal: vec3<f32>) -> f32 {
    let index = lamp.slot >> 1u;
    let tile = select(0u, shadow_word(frame().shadows.x + min(index, frame().shadows.y)), index < frame().shadows.y);
    if tile == 0u {
        return 1.0;
    }
    let size = f32(i32(1u << ((tile >> SIZE_SHIFT) & 7u)));
    let half_span = field(tile, 0u, (1u << SIZE_SHIFT) - 1u) * (0.5 / f32(ZOOM_STEPS)) * size;

    // Looking up a point off the surface keeps it from shadowing itself, and lifts the ray over
    // the foot of a wall. A texel spans about one over `half_span` radians, and up to twice that.
    let texel = distance / half_span;
    let ray = normal * min(texel * 1.9, 0.4 * distance) - to_lamp;

    let axis = select(lamp.direction, vec3(0.0, -1.0, 0.0), lamp.edge > 1.5);
    let side = select(-1.0, 1.0, axis.y > 0.0);
    let shear = (axis.x * ray.x + axis.z * ray.z) / (side + axis.y) + ray.y;
    let local = vec3(ray.x - side * axis.x * shear, side * ray.z - axis.z * shear, dot(axis, ray));
    var flat = local.xy / (abs(local.x) + abs(local.y) + abs(local.z) + 1e-9);
    flat = select(flat, (1.0 - abs(flat.yx)) * select(vec2(1.0), vec2(-1.0), flat < vec2(0.0)), local.z < 0.0);

    let at = clamp(flat * half_span + 0.5 * size, vec2(0.0), vec2(size - 0.001));
    let cell = floor(at);
    let reaches = bytes(shadow_word((tile >> ADDRESS_SHIFT) * GRAIN + u32(i32(cell.y * size + cell.x))));
    // Erring to the dark side closes the bright seam behind a wall that the lamp sees at a slant.
    // On the wall itself it would only deepen the teeth along its foot.
    let depth = (length(ray) + 0.35 * texel * abs(normal.y)) * sqrt(lamp.inverse_range_squared) * 255.0;
    let open = saturate(reaches + 2.0 - min(depth, 256.0));
    let rows = mix(open.xz, open.yw, at.x - cell.x);
    return mix(rows.x, rows.y, at.y - cell.y);
}

// The share of a lamp's light that leaves it against `to_lamp`, a unit vector.
fn beam_share(lamp: Lamp, to_lamp: vec3<f32>) -> f32 {
    // Half the squared chord is one minus the cosine, and keeps its precision in a narrow beam.
    let chord = to_lamp + lamp.direction;
    let inside = saturate((lamp.edge - 0.5 * dot(chord, chord)) * lamp.sharpness);
    return inside * inside;
}

struct Arrival {
    // The unit vector towards the lamp.
    direction: vec3<f32>,
    // On a surface that faces the lamp, before the adaptation gain.
    lux: vec3<f32>,
}

// The inverse square law, with Karis's window to the range ("Real Shading in Unreal Engine 4").
fn arrival(lamp: Lamp, position: vec3<f32>, normal: vec3<f32>) -> Arrival {
    let to_lamp = lamp.position - position;
    let squared = max(dot(to_lamp, to_lamp), 1e-4);
    let inverse = inverseSqrt(squared);
    let reach = squared * lamp.inverse_range_squared;
    let window = saturate(1.0 - reach * reach) * inverse;
    var share = window * window * beam_share(lamp, to_lamp * inverse);
#ifndef NO_LAMP_SHADOWS
    if share > 0.0 {
        share *= lamp_visibility(lamp, to_lamp, squared * inverse, normal);
    }
#endif
    return Arrival(to_lamp * inverse, lamp.candela * share);
}

// The lux that the lamps put on a surface with this unit normal.
fn lamp_illuminance(position: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    var sum = vec3(0.0);
    for (var levels = lit_levels(position); levels != 0u; levels >>= 4u) {
        var lists = lists_at(position, levels);
        while lists.x != 0u {
            let light = arrival(next_lamp(&lists), position, normal);
            sum += light.lux * saturate(dot(normal, light.direction));
        }
    }
    return sum * frame().lamp_gain;
}

// The cd/m² that a surface reflects of the lamps towards the eye.
fn lamp_luminance(surface: Surface) -> vec3<f32> {
    return luminance_beside(surface, false);
}

// The same. A shader that adds Bevy's lights leaves out what the lamps have lent to those.
fn luminance_beside(surface: Surface, bevy_lights: bool) -> vec3<f32> {
    var sum = vec3(0.0);
    for (var levels = lit_levels(surface.position); levels != 0u; levels >>= 4u) {
        var lists = lists_at(surface.position, levels);
        while lists.x != 0u {
            let lamp = next_lamp(&lists);
            let light = arrival(lamp, surface.position, surface.normal);
            var lit = surface;
            lit.diffuse *= lamp.diffuse;
            sum += light.lux * select(1.0, lamp.kept, bevy_lights) * reflected(lit, light.direction);
        }
    }
    return sum * frame().lamp_gain;
}

// How many lamps are listed for a point, and how many of those reach it.
fn count_lamps(position: vec3<f32>, normal: vec3<f32>) -> vec2<f32> {
    var counts = vec2(0.0);
    for (var levels = lit_levels(position); levels != 0u; levels >>= 4u) {
        var lists = lists_at(position, levels);
        while lists.x != 0u {
            let light = arrival(next_lamp(&lists), position, normal);
            counts += vec2(1.0, f32(any(light.lux > vec3(0.0))));
        }
    }
    return counts;
}

// Black for no lamp, then blue, green, yellow and red at 2, 4, 8 and 16, and white from 32.
fn heat_color(position: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    let count = count_lamps(position, normal).x;
    let heat = select(count * 0.5, log2(max(count, 1.0)), count > 2.0);
    var color = mix(vec3(0.0), vec3(0.0, 0.1, 1.0), saturate(heat));
    color = mix(color, vec3(0.0, 0.8, 0.1), saturate(heat - 1.0));
    color = mix(color, vec3(1.0, 0.9, 0.0), saturate(heat - 2.0));
    color = mix(color, vec3(1.0, 0.0, 0.0), saturate(heat - 3.0));
    return mix(color, vec3(1.0), saturate(heat - 4.0));
}
