#version 450
// Lays the heat map over the frame, by its alpha.
layout(local_size_x = 8, local_size_y = 8) in;
layout(push_constant) uniform Constants { float opacity; };
layout(binding = 0, rgba8) readonly uniform image2D heat;
layout(binding = 1, rgba8) uniform image2D target;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    vec4 over = imageLoad(heat, pixel);
    imageStore(target, pixel, vec4(mix(imageLoad(target, pixel).rgb, over.rgb, over.a * opacity), 1));
}
