// The light of the lamps at a point. A game's own shader may import `lamp_illuminance` and
// `lamp_luminance`; see `WithLampsPlugin`. Multiply either by `view.exposure`.

import package::{
    index::{Lamp, advance, lists_of, load_lamp, next_slot, start_search},
    probes::{lamp_gain, shelter_at},
    shadow::lamp_visibility,
    surface::{Surface, reflected},
    tables::frame,
};
@if(LAMPS_LAYERED) import package::lobes::{Layers, reflected_by_layers};

// The share of a lamp's light that leaves it against `to_lamp`, a unit vector.
fn beam_share(lamp: Lamp, to_lamp: vec3<f32>) -> f32 {
    // Half the squared chord is one minus the cosine, and keeps its precision in a narrow beam.
    let chord = to_lamp + lamp.direction;
    let inside = saturate((lamp.edge - 0.5 * dot(chord, chord)) * lamp.sharpness);
    return inside * inside;
}

// The inverse square law, with Karis's window to the range ("Real Shading in Unreal Engine 4").
fn attenuation(lamp: Lamp, distance_squared: f32, inverse_distance: f32) -> f32 {
    let reach = distance_squared * lamp.inverse_range_squared;
    let window = saturate(1.0 - reach * reach) * inverse_distance;
    return window * window;
}

struct Receiver {
    surface: Surface,
    // What the lamps are multiplied by there.
    gain: f32,
    has_shadows: bool,
    // From the surface to a point that is sure to be outside every blocker.
    nudge: vec3<f32>,
    // These then reflect the light, in place of the surface.
    @if(LAMPS_LAYERED) has_layers: bool,
    @if(LAMPS_LAYERED) layers: Layers,
}

struct LampLight {
    // The lux on the surface, and the cd/m² that it reflects towards the eye.
    illuminance: vec3<f32>,
    luminance: vec3<f32>,
    // How many lamps are listed for the point, and how many of those reach it.
    listed: f32,
    reaching: f32,
}

// The one loop over a point's lamps. A caller pays only for the results that it reads.
fn gather(receiver: Receiver) -> LampLight {
    let values = frame();
    let position = receiver.surface.position;
    let normal = receiver.surface.normal;
    var sum: LampLight;
    for (var search = start_search(position, values); search.levels != 0u; search = advance(search, position, values)) {
        var lists = lists_of(search);
        while lists.x != 0u {
            let lamp = load_lamp(next_slot(&lists), search.carrier, values);
            let to_lamp = lamp.position - position;
            let squared = max(dot(to_lamp, to_lamp), 1e-4);
            let inverse = inverseSqrt(squared);
            let l = to_lamp * inverse;
            var share = attenuation(lamp, squared, inverse) * beam_share(lamp, l);
            sum.listed += 1.0;
            // A coat may face the lamp where the surface does not, and classic shading knows no facing.
            @if(!LAMPS_LAYERED && !LAMPS_CLASSIC) share *= f32(dot(normal, l) > 0.0);
            if share == 0.0 {
                continue;
            }
            @if(!NO_LAMP_SHADOWS)
            if receiver.has_shadows {
                share *= lamp_visibility(lamp, l, squared * inverse, normal, receiver.nudge, values);
            }
            let lux = lamp.candela * share;

            var surface = receiver.surface;
            surface.diffuse *= lamp.diffuse;
            var reflectance = reflected(surface, l);
            @if(LAMPS_LAYERED)
            if receiver.has_layers {
                reflectance = reflected_by_layers(receiver.layers, l, lamp.diffuse);
            }
            sum.illuminance += lux * saturate(dot(normal, l));
            sum.luminance += lux * reflectance;
            sum.reaching += f32(any(lux > vec3(0.0)));
        }
    }
    sum.illuminance *= receiver.gain;
    sum.luminance *= receiver.gain;
    return sum;
}

fn receiver_of(surface: Surface, gain: f32) -> Receiver {
    var receiver: Receiver;
    receiver.surface = surface;
    receiver.gain = gain;
    receiver.has_shadows = true;
    return receiver;
}

fn gather_on(surface: Surface) -> LampLight {
    return gather(receiver_of(surface, lamp_gain(shelter_at(surface.position, surface.normal))));
}

// All but the luminance, for a point with this unit normal.
fn gather_at(position: vec3<f32>, normal: vec3<f32>) -> LampLight {
    var surface: Surface;
    surface.position = position;
    surface.normal = normal;
    return gather_on(surface);
}

// The lux that the lamps put on a surface with this unit normal.
fn lamp_illuminance(position: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    return gather_at(position, normal).illuminance;
}

// The cd/m² that a surface reflects of the lamps towards the eye.
fn lamp_luminance(surface: Surface) -> vec3<f32> {
    return gather_on(surface).luminance;
}

// Black for no lamp, then blue, green, yellow and red at 2, 4, 8 and 16, and white from 32.
fn heat_color(position: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    let count = gather_at(position, normal).listed;
    let heat = select(count * 0.5, log2(max(count, 1.0)), count > 2.0);
    var color = mix(vec3(0.0), vec3(0.0, 0.1, 1.0), saturate(heat));
    color = mix(color, vec3(0.0, 0.8, 0.1), saturate(heat - 1.0));
    color = mix(color, vec3(1.0, 0.9, 0.0), saturate(heat - 2.0));
    color = mix(color, vec3(1.0, 0.0, 0.0), saturate(heat - 3.0));
    return mix(color, vec3(1.0), saturate(heat - 4.0));
}
