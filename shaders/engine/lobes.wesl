// Bevy's own lobes, for the materials that have more than the usual two.

import bevy_pbr::render::pbr_lighting as lighting;

struct Layers {
    input: lighting::LightingInput,
}

// The luminance towards the eye for each lux that arrives from `l`.
fn reflected_by_layers(layers: Layers, l: vec3<f32>, diffuse_share: f32) -> vec3<f32> {
    var input = layers.input;
    let base = input.layers[0];
    var angles = lighting::derive_lighting_input(base.N, input.V, l);
    @if(STANDARD_MATERIAL_ANISOTROPY)
    let specular = lighting::specular_anisotropy(&input, &angles, l, base.roughness, 1.0);
    @else let specular = lighting::specular(&input, &angles, base.roughness, 1.0);
    let diffuse = input.diffuse_color * lighting::Fd_Burley(&input, &angles) * diffuse_share;
    @if(STANDARD_MATERIAL_CLEARCOAT) {
        var on_coat = lighting::derive_lighting_input(input.layers[1].N, input.V, l);
        let coat = lighting::specular_clearcoat(&input, &on_coat, input.clearcoat_strength, input.layers[1].roughness, 1.0);
        let under = 1.0 - coat.x;
        return (diffuse + specular * under) * under * angles.NdotL + coat.y * on_coat.NdotL;
    } @else {
        return (diffuse + specular) * angles.NdotL;
    }
}
