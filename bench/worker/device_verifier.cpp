#include "bench/worker/device_verifier.h"

#include <fmt/core.h>

#include <cstring>
#include <filesystem>

#include "bench/worker/fault.h"
#include "core/activity.h"
#include "core/units.h"

namespace perfcal {
namespace {

constexpr size_t threads_per_block = 256;
constexpr size_t items = 32;  // words, for each thread
constexpr size_t sample_bytes = 512;
constexpr size_t test_bytes = 200 * kib + 3;

Function function_named(const char* entry) {
    using enum Pattern::Kind;
    const auto definition = [](const char* name, auto value) {
        return fmt::format("-D{}={}", name, static_cast<int>(value));
    };
    const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    return {folder / "kernels/verifier/verifier.cu",
            false,
            entry,
            {definition("BLOCK", threads_per_block), definition("ITEMS", items), definition("INPUT", input),
             definition("POISON", poison), definition("BYTES", bytes)}};
}

template <class Number>
Argument scalar(ElementType type, Number value) {
    return {.type = type, .value = static_cast<double>(value)};
}

}  // namespace

DeviceVerifier::DeviceVerifier(Device& device)
    : device_(device),
      on_device_(device.allocate(2 * test_bytes)),
      on_host_(device.allocate_pinned(2 * sample_bytes)) {}

std::unique_ptr<DeviceVerifier> DeviceVerifier::create(Device& device) {
    const ActivityTimer timer(Activity::loading_kernels);
    try {
        auto verifier = std::make_unique<DeviceVerifier>(device);
        const Region region{verifier->on_device_.get(), sample_bytes, test_bytes};
        const Pattern pattern{Pattern::Kind::bytes};
        if (verifier->fill(region, pattern) && verifier->digest(region) == digest_of(pattern, test_bytes))
            return verifier;
    } catch (const Fault&) {
        // If the device is at fault, the fixture will find that too.
    }
    return nullptr;
}

void DeviceVerifier::run(std::unique_ptr<Kernel>& kernel, const char* entry,
                         const std::vector<Region>& buffers, const std::vector<Argument>& scalars) {
    const size_t words = (buffers[0].bytes + 7) / 8;
    Call call{{scalar(ElementType::u64, buffers[0].bytes)},
              {(words + threads_per_block * items - 1) / (threads_per_block * items)},
              {threads_per_block}};
    call.arguments.resize(1 + buffers.size(), {.type = ElementType::u8, .access = Access::readwrite});
    call.arguments.insert(call.arguments.end(), scalars.begin(), scalars.end());
    std::vector<Region> regions(call.arguments.size());
    std::ranges::copy(buffers, regions.begin() + 1);
    regions[1].bytes = 8 * words;
    if (!kernel) kernel = device_.build(function_named(entry), call);
    const Launch launch = kernel->bind(call, regions);
    launch.run();
    device_.finish();
}

bool DeviceVerifier::fill(Region region, const Pattern& pattern) {
    using enum ElementType;
    uint64_t seed = pattern.seed;
    if (pattern.kind == Pattern::Kind::poison) pattern.fill(std::as_writable_bytes(std::span(&seed, 1)), 0);
    run(fill_, "fill", {region},
        {scalar(i32, static_cast<int>(pattern.kind)), scalar(i32, size_of(pattern.type)),
         scalar(i32, is_real(pattern.type)), scalar(u32, seed & UINT32_MAX), scalar(u32, seed >> 32)});

    const size_t start = (region.bytes - std::min(region.bytes, sample_bytes)) / 8 * 8;
    std::vector<std::byte> expected(region.bytes - start);
    pattern.fill(expected, start);
    device_.download(on_host_->on_host(), region.part(start, expected.size()));
    device_.finish();
    return std::memcmp(on_host_->on_host(), expected.data(), expected.size()) == 0;
}

uint64_t DeviceVerifier::digest(Region region) {
    // A new start each time, so that a kernel or a copy that does nothing cannot leave the last answer.
    const uint64_t start = mix(0, ++digests_taken_);
    const Region sum{on_device_.get(), 0, sizeof start};
    std::memcpy(on_host_->on_host(), &start, sizeof start);
    device_.upload(sum, on_host_->on_host());
    run(digest_, "digest", {region, sum}, {});
    device_.download(on_host_->on_host(), sum);
    device_.finish();
    uint64_t result = 0;
    std::memcpy(&result, on_host_->on_host(), sizeof result);
    return result != start ? result ^ start : start;
}

}  // namespace perfcal
