#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Samples { uint samples[]; };
layout(binding = 1) buffer Loud { uint count; uint loud[]; };

// ANCHOR: main
void main() {
    uint level = samples[gl_GlobalInvocationID.x];
    if (level > 100u) {
        uint slot = atomicExchange(count, count + 1u); //~ lost_update
        loud[slot] = level;
    }
}
// ANCHOR_END: main
