#version 450
// Stands for what an engine renders.
layout(local_size_x = 64) in;
layout(push_constant) uniform Constants { float frame; };
layout(binding = 0) writeonly buffer Input { float x[]; };

void main() {
    x[gl_GlobalInvocationID.x] = frame - float(gl_GlobalInvocationID.x);
}
