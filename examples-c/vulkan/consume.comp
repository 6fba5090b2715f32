#version 450
// Stands for what an engine does with the result.
layout(local_size_x = 64) in;
layout(push_constant) uniform Constants { float frame; };
layout(binding = 0) readonly buffer Output { float y[]; };
layout(binding = 1) writeonly buffer Screen { float screen[]; };

void main() {
    screen[uint(frame) * 64 + gl_GlobalInvocationID.x] = y[gl_GlobalInvocationID.x] + 0.5;
}
