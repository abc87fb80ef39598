// CUB's side of the benchmark. For each line `log2-length keys` of input it prints a line
// `operation microseconds checksum` for each operation, and an empty one. `data.rs` makes the same
// keys and the same checksums.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include <cub/cub.cuh>
#include <thrust/iterator/transform_iterator.h>

using Word = unsigned;

static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        std::fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(status));
        std::exit(1);
    }
}

static Word mix(Word x) {
    x = (x ^ (x >> 16)) * 0x85ebca6bu;
    x = (x ^ (x >> 13)) * 0xc2b2ae35u;
    return x ^ (x >> 16);
}

static Word* upload(const std::vector<Word>& words) {
    Word* buffer;
    check(cudaMalloc(&buffer, words.size() * sizeof(Word)));
    check(cudaMemcpy(buffer, words.data(), words.size() * sizeof(Word), cudaMemcpyHostToDevice));
    return buffer;
}

static std::vector<Word> download(const Word* buffer, size_t len) {
    std::vector<Word> words(len);
    check(cudaMemcpy(words.data(), buffer, len * sizeof(Word), cudaMemcpyDeviceToHost));
    return words;
}

static Word checksum(const Word* buffer, size_t len) {
    Word sum = 0;
    for (Word word : download(buffer, len)) sum = sum * 31 + word;
    return sum;
}

// Microseconds a call by the host's clock, over a batch that is queued and then waited for.
template <class Call> static double measure(int calls, Call call) {
    size_t bytes = 0;
    void* scratch;
    check(call(nullptr, bytes));
    check(cudaMalloc(&scratch, bytes));
    std::vector<double> times;
    for (int batch = 0; batch < 6; batch++) {
        auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < calls; i++) check(call(scratch, bytes));
        check(cudaDeviceSynchronize());
        std::chrono::duration<double, std::micro> took = std::chrono::steady_clock::now() - start;
        if (batch > 0) times.push_back(took.count() / calls);
    }
    check(cudaFree(scratch));
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

struct IsOdd {
    __device__ bool operator()(Word word) const { return word & 1; }
};

// CUB's histogram is fastest for samples that it knows to be bytes.
struct ToByte {
    __host__ __device__ unsigned char operator()(Word word) const { return word; }
};

static void run(int log_len, const std::string& kind) {
    const int len = 1 << log_len, calls = 200, sorts = 20;
    std::vector<Word> host(len);
    auto make = [&](auto word) {
        for (int i = 0; i < len; i++) host[i] = word(i);
        return upload(host);
    };
    auto key = [&](Word i) {
        return kind == "skewed" ? mix(4 * i) & mix(4 * i + 1) & mix(4 * i + 2) & mix(4 * i + 3) : mix(i);
    };
    Word* keys = make(key);
    Word* bytes = make([&](Word i) { return key(i) & 255; });
    Word* flags = make([&](Word i) { return key(i) & 1; });
    Word *out = upload(host), *values_out = upload(host), *small = upload(host);

    double time;
    auto report = [&](const char* name, const Word* result, size_t result_len) {
        std::printf("%s %f %u\n", name, time, checksum(result, result_len));
    };
#define MEASURE(calls, function, ...) \
    time = measure(calls, [&](void* scratch, size_t& size) { return cub::function(scratch, size, __VA_ARGS__); })

    MEASURE(calls, DeviceReduce::Sum, keys, out, len);
    report("sum", out, 1);
    MEASURE(calls, DeviceReduce::ArgMax, keys, out, reinterpret_cast<long long*>(small), len);
    report("argmax", small, 1);
    auto samples = thrust::make_transform_iterator(bytes, ToByte());
    MEASURE(calls, DeviceHistogram::HistogramEven, samples, out, 257, 0, 256, len);
    report("histogram", out, 256);
    MEASURE(calls, DeviceScan::ExclusiveSum, keys, out, len);
    report("exclusive_scan", out, len);
    MEASURE(calls, DeviceSelect::If, keys, out, small, len, IsOdd());
    report("filter", out, download(small, 1)[0]);
    report("push_some", small, 1);
    MEASURE(calls, DeviceSelect::Flagged, keys, flags, out, small, len);
    report("compact", out, download(small, 1)[0]);
    MEASURE(sorts, DeviceRadixSort::SortKeys, keys, out, len);
    report("sort", out, len);
    MEASURE(sorts, DeviceRadixSort::SortPairs, keys, out, bytes, values_out, len);
    report("sort_pairs", values_out, len);
    for (Word* buffer : {keys, bytes, flags, out, values_out, small}) check(cudaFree(buffer));
}

int main() {
    int log_len;
    char kind[16];
    while (std::scanf("%d %15s", &log_len, kind) == 2) {
        run(log_len, kind);
        std::puts("");
        std::fflush(stdout);
    }
}
