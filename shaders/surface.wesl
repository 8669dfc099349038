// How a surface reflects light: Burley's diffuse, and GGX with height-correlated Smith visibility
// and Schlick's Fresnel, as in Filament's documentation. It is the model of Bevy's
// StandardMaterial, arranged so that all it can is worked out once for a pixel and not for each lamp.

const PI: f32 = 3.141592653589793;

struct Surface {
    position: vec3<f32>,
    normal: vec3<f32>,
    to_eye: vec3<f32>,
    // The cosine between the normal and the eye, and the same held just above zero.
    signed_n_dot_v: f32,
    n_dot_v: f32,
    roughness: f32,
    // Smith's term for the eye's direction.
    masking: f32,
    diffuse: vec3<f32>,
    // The reflectance head-on, and what is added to it at a grazing angle.
    specular: vec3<f32>,
    grazing: vec3<f32>,
}

fn fifth_power(x: f32) -> f32 {
    return x * x * (x * x) * x;
}

// The scale and bias of reflectance under even light: Karis's fit, "Physically Based Shading on Mobile".
fn dfg_approximation(perceptual_roughness: f32, n_dot_v: f32) -> vec2<f32> {
    let fit = perceptual_roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
    let rim = min(fit.x * fit.x, exp2(-9.28 * n_dot_v)) * fit.x + fit.y;
    return max(vec2(-1.04, 1.04) * rim + fit.zw, vec2(5e-5));
}

// `normal` and `to_eye` are unit vectors. `f0` is the specular reflectance: 0.04 for most
// things, and the colour itself for a metal.
fn new_surface(
    position: vec3<f32>,
    normal: vec3<f32>,
    to_eye: vec3<f32>,
    diffuse: vec3<f32>,
    f0: vec3<f32>,
    perceptual_roughness: f32,
) -> Surface {
    let response = dfg_approximation(perceptual_roughness, max(dot(normal, to_eye), 1e-4));
    return surface_with_response(position, normal, to_eye, diffuse, f0, perceptual_roughness, response);
}

// The same, for a caller that has the response already, or from a table.
fn surface_with_response(
    position: vec3<f32>,
    normal: vec3<f32>,
    to_eye: vec3<f32>,
    diffuse: vec3<f32>,
    f0: vec3<f32>,
    perceptual_roughness: f32,
    response: vec2<f32>,
) -> Surface {
    var surface: Surface;
    surface.position = position;
    surface.normal = normal;
    surface.to_eye = to_eye;
    surface.signed_n_dot_v = dot(normal, to_eye);
    surface.n_dot_v = max(surface.signed_n_dot_v, 1e-4);
    let perceptual = clamp(perceptual_roughness, 0.089, 1.0);
    surface.roughness = perceptual * perceptual;
    let squared = surface.roughness * surface.roughness;
    surface.masking = sqrt(surface.n_dot_v * surface.n_dot_v * (1.0 - squared) + squared);
    surface.diffuse = diffuse / PI;

    // Light that bounces more than once between microfacets is put back (Fdez-Agüera, 2019).
    let scale = (1.0 + f0 * (1.0 / (response.x + response.y) - 1.0)) * squared * 0.5 / PI;
    surface.specular = f0 * scale;
    surface.grazing = (saturate(dot(f0, vec3(16.5))) - f0) * scale;
    return surface;
}

// The luminance towards the eye for each lux that arrives from `l`.
fn reflected(surface: Surface, l: vec3<f32>) -> vec3<f32> {
    let signed_n_dot_l = dot(surface.normal, l);
    let n_dot_l = saturate(signed_n_dot_l);
    // The half vector is never formed: its two cosines follow from the angle between eye and light.
    let l_dot_h_squared = max(0.5 + 0.5 * dot(surface.to_eye, l), 1e-6);
    let sum = max(signed_n_dot_l + surface.signed_n_dot_v, 0.0);
    let n_dot_h_squared = saturate(sum * sum * 0.25 / l_dot_h_squared);

    let squared = surface.roughness * surface.roughness;
    let d_root = 1.0 - n_dot_h_squared * (1.0 - squared);
    let v_inverse = n_dot_l * surface.masking + surface.n_dot_v * sqrt(n_dot_l * n_dot_l * (1.0 - squared) + squared);
    let specular = n_dot_l / (d_root * d_root * v_inverse);
    let fresnel = fifth_power(1.0 - sqrt(l_dot_h_squared));

    let retro = 2.0 * surface.roughness * l_dot_h_squared - 0.5;
    let burley = n_dot_l * (1.0 + retro * fifth_power(1.0 - n_dot_l)) * (1.0 + retro * fifth_power(1.0 - surface.n_dot_v));
    return surface.diffuse * burley + (surface.specular + surface.grazing * fresnel) * specular;
}
