// CUB's side of the benchmark. For each line `log2-length keys` of input it prints a line
// `operation microseconds checksum` for each operation, and an empty one. `data.rs` makes the same
// keys and the same checksums.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#include <cub/cub.cuh>
#include <thrust/iterator/transform_iterator.h>

using Word = unsigned;
using Wide = unsigned long long;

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

    const int few = 40, slow = 8;
    std::vector<Word> halves(2 * size_t(len));
    for (int i = 0; i < len; i++) halves[2 * i] = key(len - 1 - i), halves[2 * i + 1] = key(i);
    Word *wide_words = upload(halves), *wide_out_words = upload(halves);
    Wide *wide = reinterpret_cast<Wide*>(wide_words), *wide_out = reinterpret_cast<Wide*>(wide_out_words);
    Word* positions = make([](Word i) { return i; });
    MEASURE(few, DeviceReduce::Sum, wide, wide_out, len);
    report("sum_u64", wide_out_words, 2);
    MEASURE(few, DeviceScan::ExclusiveSum, wide, wide_out, len);
    report("exclusive_scan_u64", wide_out_words, halves.size());
    MEASURE(slow, DeviceRadixSort::SortKeys, wide, wide_out, len);
    report("sort_u64", wide_out_words, halves.size());
    MEASURE(slow, DeviceRadixSort::SortPairs, wide, wide_out, keys, values_out, len);
    report("sort_pairs_u64", values_out, len);
    MEASURE(slow, DeviceRadixSort::SortPairs, keys, out, wide, wide_out, len);
    report("sort_wide_values", wide_out_words, halves.size());
    MEASURE(slow, DeviceRadixSort::SortKeysDescending, keys, out, len, 8, 24);
    report("sort_falling_16_bits", out, len);
    MEASURE(slow, DeviceRadixSort::SortPairs, keys, out, positions, values_out, len);
    report("argsort", values_out, len);
    MEASURE(slow, DeviceRadixSort::SortPairsDescending, keys, out, positions, values_out, len);
    report("top_k", values_out, 1000);
    MEASURE(few, DevicePartition::Flagged, keys, flags, out, small, len);
    report("partition", out, download(small, 1)[0]);
    for (int half : {0, len / 2}) MEASURE(1, DeviceRadixSort::SortKeys, keys + half, values_out + half, len / 2);
    MEASURE(few, DeviceMerge::MergeKeys, values_out, len / 2, values_out + len / 2, len / 2, out);
    report("merge", out, len);

    using Table = std::pair<std::string, Word>;
    auto tables = kind == "skewed" ? std::vector<Table>{{"uneven", 0}}
                                   : std::vector<Table>{{"short", 16}, {"medium", 512}, {"long", 16384}};
    for (const Table& table : tables) {
        std::vector<Word> table_starts{0};
        while (table_starts.back() < Word(len)) {
            Word start = table_starts.back(), word = mix(table_starts.size()), mean = table.second;
            Word end = start + std::min(mean ? mean / 2 + word % (mean + 1) : ~0u / std::max(word, 1u), len - start);
            std::fill(host.begin() + start, host.begin() + end, table_starts.size() - 1);
            table_starts.push_back(end);
        }
        const int count = table_starts.size() - 1;
        Word *runs = upload(host), *starts = upload(table_starts);
        auto report_table = [&](std::string name, const Word* result, size_t result_len) {
            report((name + "/" + table.first).c_str(), result, result_len);
        };
        MEASURE(slow, DeviceSegmentedReduce::Sum, keys, out, count, starts, starts + 1);
        report_table("segmented_sum", out, count);
        MEASURE(few, DeviceScan::InclusiveSumByKey, runs, keys, out, len);
        report_table("segmented_scan", out, len);
        MEASURE(1, DeviceSegmentedSort::SortKeys, keys, out, len, count, starts, starts + 1);
        report_table("segmented_sort", out, len);
        MEASURE(few, DeviceSelect::Unique, runs, out, small, len);
        report_table("unique", out, count);
        MEASURE(few, DeviceRunLengthEncode::Encode, runs, out, values_out, small, len);
        report_table("run_lengths", values_out, count);
        MEASURE(few, DeviceReduce::ReduceByKey, runs, out, keys, values_out, small, cuda::std::plus<Word>(), len);
        report_table("sum_by_key", values_out, count);
        for (Word* buffer : {runs, starts}) check(cudaFree(buffer));
    }
    for (Word* buffer : {wide_words, wide_out_words, positions}) check(cudaFree(buffer));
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
