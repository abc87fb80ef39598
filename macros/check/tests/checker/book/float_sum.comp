#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Masses { float masses[]; };
layout(binding = 1) buffer Total { uint total; };

// ANCHOR: main
void main() {
    float mass = masses[gl_GlobalInvocationID.x];
    uint guess = total;
    for (;;) {
        uint sum = floatBitsToUint(uintBitsToFloat(guess) + mass);
        uint old = atomicExchange(total, sum); //~ swap_as_cas
        if (old == guess) break;
        guess = old;
    }
}
// ANCHOR_END: main
