#version 450
layout(local_size_x = 32) in;
layout(binding = 0) buffer Terms { uint terms[]; };
shared uint tickets;

// ANCHOR: main
void main() {
    if (gl_LocalInvocationIndex == 0u) tickets = 0u;
    barrier();
    uint n = atomicAdd(tickets, 1u);
    terms[n] = n < 2u ? n : terms[n - 2u] + terms[n - 1u]; //~ ticket_order
}
// ANCHOR_END: main
