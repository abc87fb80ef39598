// Copies or repeats bytes at any alignment, which wgpu's own copies cannot. A thread owns one word.

struct Job {
    // The bytes of `destination` to write.
    start: u32,
    end: u32,
    // They come from `period` bytes of `source`, repeated, beginning `phase` bytes in.
    source_start: u32,
    period: u32,
    phase: u32,
}

@group(0) @binding(0) var<storage, read> job: Job;
@group(0) @binding(1) var<storage, read> source: array<u32>;
@group(0) @binding(2) var<storage, read_write> destination: array<u32>;

fn source_byte(byte: u32) -> u32 {
    return job.source_start + (byte - job.start + job.phase) % job.period;
}

@compute @workgroup_size(128)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let index = job.start / 4u + id.x;
    let first = index * 4u;
    if first >= job.end {
        return;
    }
    let aligned = (job.start | job.end | job.source_start | job.period | job.phase) % 4u == 0u;
    if aligned {
        destination[index] = source[source_byte(first) / 4u];
        return;
    }
    var word = destination[index];
    for (var byte = max(first, job.start); byte < min(first + 4u, job.end); byte++) {
        let at = source_byte(byte);
        word = insertBits(word, source[at / 4u] >> (at % 4u * 8u), byte % 4u * 8u, 8u);
    }
    destination[index] = word;
}
