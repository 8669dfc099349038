// The walk from a point to its lamps. `src/index` writes what this reads.

import package::{
    layouts::{
        COORDINATE_BITS,
        Carrier,
        FRAME_TEXELS,
        Frame,
        HASH_FACTOR,
        LAST_BIT,
        LEVEL_SHIFT,
        RECORD_TEXELS,
        unpack_Carrier,
        unpack_DirectoryHead,
        unpack_Grid,
        unpack_Record,
    },
    tables::{gain, record, word},
};

struct Lamp {
    slot: u32,
    position: vec3<f32>,
    // After its switch, and nothing for a camera that is not in its audience.
    candela: vec3<f32>,
    // Zero on a lightmap that has its diffuse light already, and otherwise one.
    diffuse: f32,
    // Zero unless it has a beam.
    direction: vec3<f32>,
    inverse_range_squared: f32,
    // In ranges.
    radius: f32,
    // One minus the cosine of the beam's outer angle, and how quickly the light rises inside that.
    edge: f32,
    sharpness: f32,
    has_halo: bool,
}

// Carriers count from 1.
fn load_carrier(number: u32) -> Carrier {
    let address = FRAME_TEXELS + RECORD_TEXELS * (number - 1u);
    return unpack_Carrier(record(address), record(address + 1u));
}

// A vector turned by a quaternion. Negating its w turns it back.
fn rotate(rotation: vec4<f32>, vector: vec3<f32>) -> vec3<f32> {
    return vector + 2.0 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}

// The carrier's quaternion, or with a `way` of -1, its inverse.
fn rotation_of(carrier: Carrier, way: f32) -> vec4<f32> {
    return vec4(carrier.rotation_x, carrier.rotation_y, carrier.rotation_z, carrier.rotation_w * way);
}

fn load_lamp(slot: u32, carrier: u32, frame: Frame) -> Lamp {
    let stored = unpack_Record(record(slot), record(slot + 1u));
    let audience = 1u << stored.audience;
    let scale = select(0.0, stored.scale, (frame.lit & audience) != 0u);
    var lamp = Lamp(
        slot,
        vec3(stored.x, stored.y, stored.z),
        vec3(stored.red, stored.green, stored.blue) * scale * gain(stored.channel, frame),
        1.0,
        vec3(stored.axis_x, stored.axis_y, stored.axis_z),
        stored.inverse_range_squared,
        stored.root_radius * stored.root_radius,
        stored.edge,
        stored.sharpness,
        (stored.has_halo != 0u) & ((frame.haloed & audience) != 0u),
    );
    @if(LIGHTMAP) lamp.diffuse = f32((frame.baked & audience) == 0u);
    @if(!NO_CARRIERS)
    if carrier != 0u {
        let pose = load_carrier(carrier);
        lamp.position = rotate(rotation_of(pose, 1.0), lamp.position) + vec3(pose.x, pose.y, pose.z);
        lamp.direction = rotate(rotation_of(pose, 1.0), lamp.direction);
    }
    return lamp;
}

// The address of the list for a point in one layer, or zero.
fn find_list(head: u32, key: u32, within: vec2<f32>, y: f32) -> u32 {
    let directory = unpack_DirectoryHead(vec4(head));
    // No key is zero. Testing for it makes this branch non-uniform; see `start_search`.
    if (directory.bits == 0u) | (key == 0u) {
        return 0u;
    }
    var place = (key * HASH_FACTOR) >> (32u - directory.bits);
    var entry: vec4<u32>;
    loop {
        entry = record(directory.address + (place & ((1u << directory.bits) - 1u)));
        place += 1u;
        continuing {
            let found = unpack_Grid(entry).key;
            break if (found == key) | (found == 0u);
        }
    }
    let grid = unpack_Grid(entry);
    let layer = (y - grid.bottom) * grid.layers_per_metre;
    if !((layer >= 0.0) & (layer < grid.layers)) {
        return 0u;
    }
    let cell = min(floor(within * grid.side), vec2(grid.side - 1.0));
    let address = grid.address + u32(i32((floor(layer) * grid.side + cell.y) * grid.side + cell.x));
    let offset = word(address);
    return select(address + offset, 0u, offset == 0u);
}

// It goes through each level of the world's two layers, and then of each carrier's.
struct Search {
    // The levels that are left, four bits each. It is over when there are none.
    levels: u32,
    carrier: u32,
    // The point, as that carrier's lamps were indexed.
    position: vec3<f32>,
    directories: vec2<u32>,
}

// A point that is not finite has no lamps. Testing for it also makes the loop non-uniform.
// Where a uniform branch skips half of a shader, Mesa 22 compiles it anew for every frame, and leaks it.
// `&&` and `||` are branches too, so the shaders join conditions with `&` and `|`.
fn start_search(position: vec3<f32>, frame: Frame) -> Search {
    let is_finite = abs(position.x + position.y + position.z) < 1e30;
    return Search(select(0u, frame.levels, is_finite), 0u, position, vec2(frame.fixed, frame.moving));
}

fn advance(search: Search, position: vec3<f32>, frame: Frame) -> Search {
    var next = search;
    next.levels >>= 4u;
    @if(!NO_CARRIERS)
    if (next.levels == 0u) & (search.carrier < frame.carriers) {
        let pose = load_carrier(search.carrier + 1u);
        let local = rotate(rotation_of(pose, -1.0), position - vec3(pose.x, pose.y, pose.z));
        next = Search(frame.levels, search.carrier + 1u, local, vec2(pose.directory, 0u));
    }
    return next;
}

// The lists at this step of a search: x is read, then y. They are used up when x is zero.
fn lists_of(search: Search) -> vec2<u32> {
    let level = search.levels & 15u;
    let scaled = search.position.xz * bitcast<f32>((127u - LEVEL_SHIFT * (level + 1u)) << 23u);
    let chunk = bitcast<vec2<u32>>(vec2<i32>(floor(scaled))) & vec2((1u << COORDINATE_BITS) - 1u);
    let key = (((level << COORDINATE_BITS) | chunk.x) << COORDINATE_BITS) | chunk.y;
    let first = find_list(search.directories.x, key, fract(scaled), search.position.y);
    let second = find_list(search.directories.y, key, fract(scaled), search.position.y);
    return select(vec2(first, second), vec2(second, 0u), first == 0u);
}

fn next_slot(lists: ptr<function, vec2<u32>>) -> u32 {
    let entry = word((*lists).x);
    *lists = select(*lists + vec2(1u, 0u), vec2((*lists).y, 0u), entry >= LAST_BIT);
    return entry & (LAST_BIT - 1u);
}
