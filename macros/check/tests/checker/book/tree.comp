#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) buffer Tree { uint nodes; uint links[]; };
layout(binding = 2) writeonly buffer Leaves { uint leaves[]; };

// ANCHOR: main
void main() {
    uint key = keys[gl_GlobalInvocationID.x];
    uint node = 0u;
    for (int shift = 2; shift >= 0; shift -= 2) {
        uint link = node * 4u + (key >> shift & 3u);
        node = links[link];
        if (node == 0u) {
            node = atomicAdd(nodes, 1u);
            atomicExchange(links[link], node); //~ check_then_act
        }
    }
    leaves[gl_GlobalInvocationID.x] = node;
}
// ANCHOR_END: main
