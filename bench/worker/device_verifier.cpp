#include "bench/worker/device_verifier.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <numeric>

#include "bench/worker/fault.h"
#include "core/activity.h"
#include "core/units.h"

namespace perfcal {
namespace {

constexpr size_t side = 16;  // of a group of threads that multiplies
constexpr size_t threads_per_block = side * side;
constexpr size_t items = 32;  // words, for each thread
constexpr size_t sample_bytes = 512;
constexpr size_t test_bytes = 200 * kib + 3;

/// A device without double precision has no `multiply`, so that is built apart.
Program verifier_program(bool multiplies) {
    using enum Pattern::Kind;
    const auto definition = [](const char* name, auto value) {
        return fmt::format("-D{}={}", name, static_cast<int>(value));
    };
    const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    return {{folder / "kernels/verifier/verifier.cu"},
            "",
            Toolchain::driver,
            {definition("BLOCK", threads_per_block), definition("SIDE", side), definition("ITEMS", items),
             definition("INPUT", input), definition("POISON", poison), definition("BYTES", bytes)},
            multiplies ? std::vector<std::string>{"multiply"} : std::vector<std::string>{"fill", "digest"}};
}

template <class Number>
Argument scalar(ElementType type, Number value) {
    return {.type = type, .value = static_cast<double>(value)};
}

/// How the kernels are told a type, or a complex type's component.
struct Encoding {
    size_t width = 0;       ///< in bytes
    int fraction_bits = 0;  ///< 0 for an integer
    uint64_t greatest = 0;  ///< a real's bits without its sign are a NaN above this; an integer is negative
};

Encoding encoding_of(ElementType type) {
    return with_type(type, []<class T>(T /*zero*/) -> Encoding {
        if constexpr (std::is_class_v<T>) {
            return {sizeof(T), -std::ilogb(T::epsilon),
                    static_cast<uint64_t>(std::min(T::overflow, T::all_ones - 1))};
        } else if constexpr (std::is_integral_v<T>) {
            return {sizeof(T), 0, static_cast<uint64_t>(std::numeric_limits<T>::max())};
        } else {
            constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
            return {sizeof(T), fraction_bits,
                    uint64_t{2 * std::numeric_limits<T>::max_exponent - 1} << fraction_bits};
        }
    });
}

Argument buffer_of_type(ElementType type) {
    return {.type = type, .access = Access::readwrite};
}

/// With a 64-bit number after them, in halves: an argument's value is a double.
std::vector<Argument> with_word(std::vector<Argument> arguments, uint64_t word) {
    arguments.push_back(scalar(ElementType::u32, word & UINT32_MAX));
    arguments.push_back(scalar(ElementType::u32, word >> 32));
    return arguments;
}

Region in_whole_words(Region region) {
    return region.part(0, (region.bytes + 7) / 8 * 8);
}

size_t groups_for_words(Region region) {
    constexpr size_t group_bytes = 8 * threads_per_block * items;
    return (region.bytes + group_bytes - 1) / group_bytes;
}

}  // namespace

DeviceVerifier::DeviceVerifier(Device& device) : device_(device) {
    reserve(256 * kib);
}

std::unique_ptr<DeviceVerifier> DeviceVerifier::create(Device& device) {
    const ActivityTimer timer(Activity::loading_kernels);
    std::unique_ptr<DeviceVerifier> passed;
    try {
        auto verifier = std::make_unique<DeviceVerifier>(device);
        const auto memory = device.allocate(2 * test_bytes);
        const Region region{memory.get(), sample_bytes, test_bytes};
        const Pattern pattern{Pattern::Kind::bytes};
        if (!verifier->fill(region, pattern) ||
            verifier->digest(region, ElementType::u8).hash != digest_of(pattern, test_bytes) ||
            !verifier->digest(region, ElementType::f32).has_nan ||
            !verifier->digest(region, ElementType::bf16).has_nan)
            return nullptr;
        passed = std::move(verifier);
        using enum ElementType;
        passed->can_multiply_ =
            std::ranges::all_of(std::array{f32, f64, bf16, f8e4m3, i8},
                                [&](ElementType type) { return passed->passes_test(region, type); });
    } catch (const Fault&) {
        // If the device is at fault, the fixture will find that too.
    } catch (const TooLarge&) {
        // The host does the work.
    }
    return passed;
}

/// Whether it makes and multiplies a matrix as the host does.
bool DeviceVerifier::passes_test(Region region, ElementType type) {
    constexpr int64_t rows = 75;
    constexpr int64_t columns = 131;
    const Pattern pattern{
        .type = type, .rows = rows, .diagonal = is_integer(type) || is_small_float(type) ? 0.0F : 3.0F};
    std::vector<std::byte> matrix(rows * columns * size_of(type));
    pattern.fill(matrix, 0);
    region.bytes = matrix.size();
    if (!fill(region, pattern) || digest(region, type) != Digest{digest_of(matrix)}) return false;
    return std::ranges::all_of(std::array{false, true}, [&](bool is_transposed) {
        const Band band{type, rows, columns, -40, 50, is_transposed};
        std::vector<double> x(is_transposed ? rows : columns);
        Pattern{.type = ElementType::f64}.fill(std::as_writable_bytes(std::span(x)), 0);
        return std::ranges::equal(multiply(region, band, x), multiply_on_host(matrix.data(), band, x),
                                  [](double a, double b) { return std::abs(a - b) < 1e-10; });
    });
}

void DeviceVerifier::reserve(size_t bytes) {
    if (bytes <= capacity_) return;
    const size_t capacity = std::bit_ceil(bytes);
    on_device_ = device_.allocate(capacity);
    on_host_ = device_.allocate_pinned(capacity);
    capacity_ = capacity;
}

void DeviceVerifier::run(const char* entry, size_t groups, const std::vector<Argument>& arguments,
                         const std::vector<Region>& regions, Region fetched) {
    const Call call{arguments};
    EntryCall launch{entry, Places(arguments.size()), {groups}, {threads_per_block}};
    std::iota(launch.arguments.begin(), launch.arguments.end(), 0);
    const bool multiplies = launch.entry == "multiply";
    auto& kernel = kernels_.at(multiplies ? 1 : 0);
    if (!kernel) kernel = device_.build(verifier_program(multiplies), call);
    std::vector<Region> one_each = regions;
    one_each.resize(arguments.size());
    const Launch bound = kernel->bind(call, one_each).launch_of(launch);
    bound.run();
    device_.download(on_host_->on_host(), fetched);
    device_.finish();
}

bool DeviceVerifier::fill(Region region, const Pattern& pattern) {
    using enum ElementType;
    uint64_t seed = pattern.seed;
    if (pattern.kind == Pattern::Kind::poison) pattern.fill(std::as_writable_bytes(std::span(&seed, 1)), 0);
    const size_t start = (region.bytes - std::min(region.bytes, sample_bytes)) / 8 * 8;
    std::vector<std::byte> expected(region.bytes - start);
    pattern.fill(expected, start);
    const Encoding encoding = encoding_of(pattern.type);
    run("fill", groups_for_words(region),
        with_word(
            {scalar(u64, region.bytes), buffer_of_type(u64), scalar(i32, static_cast<int>(pattern.kind)),
             scalar(i32, encoding.width), scalar(i32, encoding.fraction_bits), scalar(u64, pattern.rows),
             scalar(f32, pattern.diagonal)},
            seed),
        {{}, in_whole_words(region)}, region.part(start, expected.size()));
    return std::memcmp(on_host_->on_host(), expected.data(), expected.size()) == 0;
}

bool DeviceVerifier::holds(Region region, const Pattern& pattern) {
    const auto [of_zeros, is_new] = hashes_of_zeros_.try_emplace(region.bytes);
    if (is_new) of_zeros->second = digest_of(std::vector<std::byte>(region.bytes));
    return digest(region, ElementType::u8, &pattern).hash == of_zeros->second;
}

Digest DeviceVerifier::digest(Region region, ElementType type, const Pattern* removed) {
    using enum ElementType;
    const Encoding encoding = encoding_of(type);
    // A new start each time, so that a kernel or a copy that does nothing cannot leave the last answer.
    const std::array<uint64_t, 2> start{mix(0, ++digests_taken_), 0};
    const Region result{on_device_.get(), 0, sizeof start};
    std::memcpy(on_host_->on_host(), start.data(), sizeof start);
    device_.upload(result, on_host_->on_host());
    run("digest", groups_for_words(region),

        with_word({scalar(u64, region.bytes), buffer_of_type(u64), buffer_of_type(u32),
                   scalar(i32, is_integer(type) ? 0 : encoding.width),
                   scalar(u64, is_integer(type) ? 0 : encoding.greatest),
                   scalar(i32, removed != nullptr ? static_cast<int>(removed->kind) : -1)},
                  removed != nullptr ? removed->seed : 0),
        {{}, in_whole_words(region), result}, result);
    const auto sum = element<uint64_t>(on_host_->on_host(), 0);
    return {sum != start[0] ? sum ^ start[0] : sum, element<uint64_t>(on_host_->on_host(), 1) != 0};
}

std::vector<double> DeviceVerifier::multiply(Region matrix, const Band& band, const std::vector<double>& x) {
    using enum ElementType;
    // An element that the kernel leaves out stays NaN, which passes no equation.
    std::vector<double> product(band.product_length(), NAN);
    const size_t x_bytes = x.size() * sizeof(double);
    const size_t product_bytes = product.size() * sizeof(double);
    reserve(x_bytes + product_bytes);
    std::memcpy(on_host_->on_host(), x.data(), x_bytes);
    std::memcpy(on_host_->on_host() + x_bytes, product.data(), product_bytes);
    const Region vectors{on_device_.get(), 0, x_bytes + product_bytes};
    device_.upload(vectors, on_host_->on_host());
    const Encoding encoding = encoding_of(band.type);
    run("multiply", (product.size() + side - 1) / side,
        with_word({buffer_of_type(f32), buffer_of_type(f64), scalar(i32, encoding.width),
                   scalar(i32, encoding.fraction_bits), scalar(i64, band.rows), scalar(i64, band.columns),
                   scalar(i64, band.least), scalar(i64, band.most), scalar(i32, band.is_transposed)},
                  encoding.greatest),
        {matrix, vectors}, vectors.part(x_bytes, product_bytes));
    std::memcpy(product.data(), on_host_->on_host(), product_bytes);
    return product;
}

}  // namespace perfcal
