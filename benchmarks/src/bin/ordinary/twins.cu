// The CUDA twin of each kernel, and a program that times one on data from its standard input.
// `cuda.rs` describes the exchange.
#include <algorithm>
#include <cfloat>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

using u32 = unsigned;
#define IN(type) const type* __restrict__
#define OUT(type) type* __restrict__

__device__ int global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int spread(int thread, int i) { return i / 4 * 64 + thread * 4 + i % 4; }

__global__ void __launch_bounds__(256, 2) matmul(IN(float) a, IN(float) b, OUT(float) c, int m, int n, int k) {
    __shared__ float left[8][132], right[8][128];
    const int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * 128, first = blockIdx.x * 128;
    float sums[8][8] = {};
    for (int depth = 0; depth < k; depth += 8) {
#pragma unroll
        for (int part = 0; part < 4; part++) {
            int cell = y * 16 + x + part * 256, row = cell / 8, p = cell % 8;
            left[p][row] = top + row < m && depth + p < k ? a[(top + row) * k + depth + p] : 0.0f;
            int q = cell / 128, column = cell % 128;
            right[q][column] = depth + q < k && first + column < n ? b[(depth + q) * n + first + column] : 0.0f;
        }
        __syncthreads();
#pragma unroll
        for (int p = 0; p < 8; p++) {
            float down[8], across[8];
            for (int i = 0; i < 8; i++) down[i] = left[p][spread(y, i)], across[i] = right[p][spread(x, i)];
            for (int i = 0; i < 8; i++)
                for (int j = 0; j < 8; j++) sums[i][j] += down[i] * across[j];
        }
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < 8; i++)
#pragma unroll
        for (int j = 0; j < 8; j++) {
            int row = top + spread(y, i), column = first + spread(x, j);
            if (row < m && column < n) c[row * n + column] = sums[i][j];
        }
}

__device__ void add_multiple(float4& sum, float factor, float4 v) {
    sum.x += factor * v.x, sum.y += factor * v.y, sum.z += factor * v.z, sum.w += factor * v.w;
}

__global__ void __launch_bounds__(256, 2) matmul_vec4(IN(float4) a, IN(float4) b, OUT(float4) c, int n4, int k) {
    __shared__ float left[2][8][132];
    __shared__ float4 right[2][8][32];
    const int x = threadIdx.x, y = threadIdx.y, me = y * 16 + x, top = blockIdx.y * 128, first = blockIdx.x * 32;
    const int a_row = me / 2, a_column = me % 2, b_row = me / 32, b_column = me % 32;
    float4 sums[8][2] = {};
    float4 from_a = a[(top + a_row) * (k / 4) + a_column], from_b = b[b_row * n4 + first + b_column];
    for (int tile = 0; tile < k / 8; tile++) {
        const int side = tile % 2;
        left[side][a_column * 4][a_row] = from_a.x;
        left[side][a_column * 4 + 1][a_row] = from_a.y;
        left[side][a_column * 4 + 2][a_row] = from_a.z;
        left[side][a_column * 4 + 3][a_row] = from_a.w;
        right[side][b_row][b_column] = from_b;
        __syncthreads();
        if (tile + 1 < k / 8) {
            from_a = a[(top + a_row) * (k / 4) + (tile + 1) * 2 + a_column];
            from_b = b[((tile + 1) * 8 + b_row) * n4 + first + b_column];
        }
#pragma unroll
        for (int p = 0; p < 8; p++) {
            const float4 near = right[side][p][x], far = right[side][p][16 + x];
#pragma unroll
            for (int i = 0; i < 8; i++) {
                float factor = left[side][p][spread(y, i)];
                add_multiple(sums[i][0], factor, near);
                add_multiple(sums[i][1], factor, far);
            }
        }
    }
#pragma unroll
    for (int i = 0; i < 8; i++)
#pragma unroll
        for (int j = 0; j < 2; j++) {
            int row = top + spread(y, i), column = first + j * 16 + x;
            if (column < n4) c[row * n4 + column] = sums[i][j];
        }
}

// Over a block of 256 threads.
template <class Combine> __device__ float reduce(float value, Combine combine) {
    __shared__ float warps[8];
    for (int mask = 16; mask > 0; mask /= 2) value = combine(value, __shfl_xor_sync(~0u, value, mask));
    if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = value;
    __syncthreads();
    value = warps[0];
    for (int warp = 1; warp < 8; warp++) value = combine(value, warps[warp]);
    return value;
}

__global__ void __launch_bounds__(256) softmax(IN(float) input, OUT(float) output, int width) {
    const int start = blockIdx.x * width;
    float largest = -FLT_MAX, sum = 0.0f;
    for (int j = threadIdx.x; j < width; j += 256) largest = fmaxf(largest, input[start + j]);
    largest = reduce(largest, [](float a, float b) { return fmaxf(a, b); });
    for (int j = threadIdx.x; j < width; j += 256) sum += expf(input[start + j] - largest);
    const float scale = 1.0f / reduce(sum, [](float a, float b) { return a + b; });
    for (int j = threadIdx.x; j < width; j += 256) output[start + j] = expf(input[start + j] - largest) * scale;
}

__global__ void __launch_bounds__(256) bodies(IN(float3) positions, IN(float) masses, OUT(float3) pulls, int count) {
    __shared__ float4 others[256];
    const int i = global_index();
    const float3 here = i < count ? positions[i] : float3{};
    float3 pull = {};
    for (int first = 0; first < count; first += 256) {
        const int j = first + threadIdx.x;
        others[threadIdx.x] = j < count ? float4{positions[j].x, positions[j].y, positions[j].z, masses[j]} : float4{};
        __syncthreads();
        for (int j = 0; j < 256; j++) {
            const float4 other = others[j];
            const float dx = other.x - here.x, dy = other.y - here.y, dz = other.z - here.z;
            const float nearness = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
            const float factor = other.w * nearness * nearness * nearness;
            pull.x += dx * factor, pull.y += dy * factor, pull.z += dz * factor;
        }
        __syncthreads();
    }
    if (i < count) pulls[i] = pull;
}

__global__ void __launch_bounds__(256) stencil(IN(float) old, OUT(float) next, int nx, int ny, int nz) {
    const int x = global_index(), y = blockIdx.y * 2 + threadIdx.y, z = blockIdx.z * 2 + threadIdx.z;
    if (x >= nx || y >= ny || z >= nz) return;
    const int i = (z * ny + y) * nx + x;
    if (x == 0 || y == 0 || z == 0 || x == nx - 1 || y == ny - 1 || z == nz - 1) {
        next[i] = old[i];
    } else {
        const float level = old[i - 1] + old[i + 1] + old[i - nx] + old[i + nx];
        next[i] = 0.4f * old[i] + 0.1f * (level + old[i - nx * ny] + old[i + nx * ny]);
    }
}

__global__ void __launch_bounds__(256)
convolution(IN(float) image, IN(float) weights, OUT(float) output, int width, int height, int radius) {
    const int x = global_index(), y = blockIdx.y * 8 + threadIdx.y;
    if (x >= width || y >= height) return;
    float sum = 0.0f;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++) {
            const int column = x + dx, row = y + dy;
            if (column >= 0 && column < width && row >= 0 && row < height)
                sum += weights[(dy + radius) * (2 * radius + 1) + dx + radius] * image[row * width + column];
        }
    output[y * width + x] = sum;
}

__global__ void __launch_bounds__(256) fft_pass(IN(float2) input, OUT(float2) output, u32 span, u32 length) {
    const u32 i = global_index(), half = length / 2;
    if (i >= half) return;
    const u32 k = i % span, j = i / span * 2 * span + k;
    float sine, cosine;
    sincosf(-3.14159265f * k / span, &sine, &cosine);
    const float2 even = input[i], odd = input[i + half];
    const float2 turned = {odd.x * cosine - odd.y * sine, odd.x * sine + odd.y * cosine};
    output[j] = {even.x + turned.x, even.y + turned.y};
    output[j + span] = {even.x - turned.x, even.y - turned.y};
}

constexpr int HEAD = 32;

__global__ void __launch_bounds__(128)
attention(IN(float) queries, IN(float) keys, IN(float) values, OUT(float) output, int tokens) {
    __shared__ float key_tile[64][HEAD], value_tile[64][HEAD];
    const int i = global_index(), sequence = blockIdx.x * 128 / tokens;
    float query[HEAD], mixed[HEAD] = {}, largest = -1e30f, total = 0.0f;
    for (int d = 0; d < HEAD; d++) query[d] = queries[i * HEAD + d];
    for (int first = 0; first < tokens; first += 64) {
        for (int cell = threadIdx.x; cell < 64 * HEAD; cell += 128) {
            const int from = (sequence * tokens + first) * HEAD + cell;
            key_tile[cell / HEAD][cell % HEAD] = keys[from];
            value_tile[cell / HEAD][cell % HEAD] = values[from];
        }
        __syncthreads();
        for (int j = 0; j < 64; j++) {
            float score = 0.0f;
            for (int d = 0; d < HEAD; d++) score += query[d] * key_tile[j][d];
            const float next = fmaxf(largest, score), fade = expf(largest - next), weight = expf(score - next);
            largest = next, total = total * fade + weight;
            for (int d = 0; d < HEAD; d++) mixed[d] = mixed[d] * fade + weight * value_tile[j][d];
        }
        __syncthreads();
    }
    for (int d = 0; d < HEAD; d++) output[i * HEAD + d] = mixed[d] / total;
}

__global__ void __launch_bounds__(256) transpose(IN(float) input, OUT(float) output, int width, int height) {
    __shared__ float tile[32][33];
    const int x = threadIdx.x;
    for (int y = threadIdx.y; y < 32; y += 8) {
        const int column = blockIdx.x * 32 + x, row = blockIdx.y * 32 + y;
        if (column < width && row < height) tile[y][x] = input[row * width + column];
    }
    __syncthreads();
    for (int y = threadIdx.y; y < 32; y += 8) {
        const int column = blockIdx.y * 32 + x, row = blockIdx.x * 32 + y;
        if (column < height && row < width) output[row * height + column] = tile[x][y];
    }
}

__global__ void __launch_bounds__(256) quantised(IN(int) inputs, IN(int) weights, OUT(int) output, int units, int depth) {
    const int unit = global_index(), sample = blockIdx.y * 8 + threadIdx.y;
    if (unit >= units) return;
    int sum = 0;
    for (int k = 0; k < depth; k++) sum = __dp4a(inputs[sample * depth + k], weights[k * units + unit], sum);
    output[sample * units + unit] = sum;
}

__device__ u32 scramble(u32 x) {
    x = (x ^ (x >> 16)) * 0x85ebca6bu;
    x = (x ^ (x >> 13)) * 0xc2b2ae35u;
    return x ^ (x >> 16);
}

__device__ u32 rotate_left(u32 x, int by) { return x << by | x >> (32 - by); }

__global__ void __launch_bounds__(256) hash(IN(u32) words, OUT(u32) hashes, int length, int count) {
    const int i = global_index();
    if (i >= count) return;
    u32 state = 0;
    for (int j = 0; j < length; j++) {
        state ^= rotate_left(words[i * length + j] * 0xcc9e2d51u, 15) * 0x1b873593u;
        state = rotate_left(state, 13) * 5 + 0xe6546b64u;
    }
    hashes[i] = scramble(state ^ (length * 4));
}

__global__ void __launch_bounds__(256)
sparse(IN(u32) starts, IN(u32) columns, IN(float) entries, IN(float) vector, OUT(float) product, int rows) {
    const int row = global_index();
    if (row >= rows) return;
    float sum = 0.0f;
    for (int e = starts[row], end = starts[row + 1]; e < end; e++) sum += entries[e] * vector[columns[e]];
    product[row] = sum;
}

__device__ float squared(float x, float y, float z) { return x * x + y * y + z * z; }

__global__ void __launch_bounds__(256)
neighbours(IN(float4) particles, IN(u32) starts, OUT(float) density, int side, int count) {
    const int i = global_index();
    if (i >= count) return;
    const float4 here = particles[i];
    const int3 home = {(int)here.x, (int)here.y, (int)here.z};
    float sum = 0.0f;
    for (int z = max(home.z - 1, 0); z < min(home.z + 2, side); z++)
        for (int y = max(home.y - 1, 0); y < min(home.y + 2, side); y++)
            for (int x = max(home.x - 1, 0); x < min(home.x + 2, side); x++) {
                const int cell = (z * side + y) * side + x;
                for (int j = starts[cell], end = starts[cell + 1]; j < end; j++) {
                    const float4 other = particles[j];
                    const float slack = 1.0f - squared(here.x - other.x, here.y - other.y, here.z - other.z);
                    if (slack > 0.0f) sum += other.w * slack * slack * slack;
                }
            }
    density[i] = sum;
}

struct alignas(16) Node {
    float3 low;
    u32 left;
    float3 high;
    u32 right;
};

__global__ void __launch_bounds__(128) traversal(IN(Node) nodes, IN(float4) spheres, OUT(u32) counts, int length) {
    const int i = global_index();
    if (i >= length) return;
    const float4 sphere = spheres[i];
    u32 stack[32] = {}, height = 1, count = 0;
    const auto gap = [](float at, float low, float high) { return at - fminf(fmaxf(at, low), high); };
    while (height > 0) {
        const Node node = nodes[stack[--height]];
        const float dx = gap(sphere.x, node.low.x, node.high.x), dy = gap(sphere.y, node.low.y, node.high.y);
        if (squared(dx, dy, gap(sphere.z, node.low.z, node.high.z)) > sphere.w * sphere.w) continue;
        if (node.left == 0) {
            count++;
        } else {
            stack[height++] = node.right;
            stack[height++] = node.left;
        }
    }
    counts[i] = count;
}

__global__ void __launch_bounds__(256) scatter(IN(float4) particles, OUT(float) grid, int side, int count) {
    const int i = global_index();
    if (i >= count) return;
    const float4 particle = particles[i];
    const float3 corner = {floorf(particle.x), floorf(particle.y), floorf(particle.z)};
    const float3 within = {particle.x - corner.x, particle.y - corner.y, particle.z - corner.z};
    const int x = corner.x, y = corner.y, z = corner.z;
    const auto share = [](int step, float within) { return step == 1 ? within : 1.0f - within; };
    for (int dz = 0; dz < 2; dz++)
        for (int dy = 0; dy < 2; dy++)
            for (int dx = 0; dx < 2; dx++) {
                const float weight = share(dx, within.x) * share(dy, within.y) * share(dz, within.z);
                atomicAdd(&grid[((z + dz) * side + y + dy) * side + x + dx], weight * particle.w);
            }
}

__global__ void __launch_bounds__(256) lookup(IN(uint2) table, IN(u32) keys, OUT(u32) values, u32 slots, int count) {
    const int i = global_index();
    if (i >= count) return;
    const u32 key = keys[i], mask = slots - 1;
    for (u32 slot = scramble(key) & mask;; slot = (slot + 1) & mask) {
        const uint2 entry = table[slot];
        if (entry.x == key || entry.x == 0) {
            values[i] = entry.y;
            return;
        }
    }
}

#define TWIN(name) {#name, (const void*)name}
static const std::map<std::string, const void*> TWINS = {
    TWIN(matmul),   TWIN(matmul_vec4), TWIN(softmax),   TWIN(bodies),    TWIN(stencil), TWIN(convolution),
    TWIN(fft_pass), TWIN(attention),   TWIN(transpose), TWIN(quantised), TWIN(hash),    TWIN(sparse),
    TWIN(neighbours), TWIN(traversal), TWIN(scatter),   TWIN(lookup),
};

static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        std::fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(status));
        std::exit(1);
    }
}

template <class T> static std::vector<T> receive() {
    unsigned long long bytes;
    if (std::fread(&bytes, sizeof bytes, 1, stdin) != 1) std::exit(0);
    std::vector<T> items(bytes / sizeof(T));
    if (std::fread(items.data(), 1, bytes, stdin) != bytes) std::exit(1);
    return items;
}

// Microseconds a launch, as `bench.rs` measures them.
template <class Launch> static double measure(Launch launch) {
    const auto round = [&] {
        const auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < 20; i++) launch();
        check(cudaDeviceSynchronize());
        return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
    };
    for (double warm = 0; warm < 2e5;) warm += round();
    std::vector<double> times(9);
    std::generate(times.begin(), times.end(), round);
    std::sort(times.begin(), times.end());
    return times[4] / 20;
}

int main() {
    for (;;) {
        const std::vector<char> name = receive<char>();
        const std::vector<u32> shape = receive<u32>();
        std::vector<u32> words = receive<u32>();
        std::vector<void*> buffers(shape[6]), arguments;
        std::vector<char> bytes;
        for (void*& buffer : buffers) {
            bytes = receive<char>();
            check(cudaMalloc(&buffer, bytes.size()));
            check(cudaMemcpy(buffer, bytes.data(), bytes.size(), cudaMemcpyHostToDevice));
            arguments.push_back(&buffer);
        }
        for (u32& word : words) arguments.push_back(&word);
        const void* twin = TWINS.at({name.begin(), name.end()});
        const dim3 grid(shape[0], shape[1], shape[2]), block(shape[3], shape[4], shape[5]);
        const auto launch = [&] { check(cudaLaunchKernel(twin, grid, block, arguments.data(), 0, nullptr)); };
        launch();
        check(cudaMemcpy(bytes.data(), buffers.back(), bytes.size(), cudaMemcpyDeviceToHost));
        const double micros = measure(launch);
        std::fwrite(&micros, sizeof micros, 1, stdout);
        std::fwrite(bytes.data(), 1, bytes.size(), stdout);
        std::fflush(stdout);
        for (void* buffer : buffers) check(cudaFree(buffer));
    }
}
