#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Bids { uvec2 bids[]; };
layout(binding = 1) buffer Sales { uvec2 sales[]; };
shared uint highest;

// ANCHOR: main
void main() {
    if (gl_LocalInvocationIndex == 0u) highest = 0u;
    barrier();
    uvec2 bid = bids[gl_GlobalInvocationID.x];
    if (bid.x > atomicMax(highest, bid.x)) {
        sales[gl_WorkGroupID.x] = bid; //~ torn_payload
    }
}
// ANCHOR_END: main
