#include "bench/worker/inputs.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <list>

#include "bench/worker/comparison.h"
#include "bench/worker/fault.h"
#include "bench/worker/host_function.h"
#include "bench/worker/parallel.h"
#include "core/units.h"

namespace perfcal {
namespace {

void fill_in_parallel(std::span<std::byte> buffer, const Pattern& pattern) {
    if (buffer.empty()) return;
    for_slices(buffer.size(),
               [&](size_t at, size_t length) { pattern.fill(buffer.subspan(at, length), at); });
}

void call_with(const HostFunction& function, const Call& call, const HostBuffers& buffers) {
    std::vector<void*> addresses;
    for (const auto& buffer : buffers) addresses.push_back(buffer.data());
    call_function(function, call, addresses);
}

void fill_and_init(const KernelJob& job, const std::vector<Argument>& arguments, uint64_t seed,
                   const HostBuffers& buffers) {
    for (size_t i = 0; i < arguments.size(); ++i) {
        const Argument& argument = arguments[i];
        if (!argument.has_start() || buffers[i].empty()) continue;
        if (argument.file) {
            read_data(*argument.file, buffers[i]);
        } else if (!argument.fields.empty()) {
            std::ranges::copy(value_bytes(argument), buffers[i].begin());
        } else {
            fill_in_parallel(buffers[i], input_pattern(argument, i, seed));
        }
    }
    if (job.init) call_with(*job.init, job.call, buffers);
}

/// Whole pages between two stretches of addresses that cannot be read or written.
class FencedMemory {
public:
    explicit FencedMemory(size_t bytes)
        : page_bytes_(rounded_up(bytes, static_cast<size_t>(getpagesize()))),
          start_(static_cast<std::byte*>(mmap(nullptr, page_bytes_ + 2 * fence_bytes, PROT_NONE,
                                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
        if (start_ == MAP_FAILED || mprotect(start_ + fence_bytes, page_bytes_, PROT_READ | PROT_WRITE) != 0)
            throw SkipSize("there is no memory for the reference's buffers");
    }
    FencedMemory(const FencedMemory&) = delete;
    FencedMemory& operator=(const FencedMemory&) = delete;
    ~FencedMemory() { munmap(start_, page_bytes_ + 2 * fence_bytes); }

    /// Right against one fence.
    std::span<std::byte> part(size_t bytes, bool is_at_end) const {
        return {start_ + fence_bytes + (is_at_end ? page_bytes_ - bytes : 0), bytes};
    }

private:
    static constexpr size_t fence_bytes = 128 * mib;  // as far as an index of 24 bits reaches

    static size_t rounded_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

    size_t page_bytes_;
    std::byte* start_;
};

}  // namespace

void read_data(const DataFile& file, std::span<std::byte> buffer) {
    std::ifstream stream(file.path, std::ios::binary);
    if (!stream.seekg(static_cast<std::streamoff>(file.offset))
             .read(reinterpret_cast<char*>(buffer.data()), std::ssize(buffer)))
        throw SkipSize(
            fmt::format("{} does not hold the {} bytes that this size needs", file.path, buffer.size()));
}

Pattern input_pattern(const Argument& argument, size_t place, uint64_t seed) {
    const auto kind = argument.range            ? Pattern::Kind::in_range
                      : argument.width.bits > 0 ? Pattern::Kind::wide
                                                : Pattern::Kind::input;
    return {kind,           argument.type, mix(seed, place), argument.range.value_or(std::pair(0.0, 0.0)),
            argument.width, argument.rows, argument.diagonal};
}

void make_inputs(const KernelJob& job, uint64_t seed, const HostBuffers& buffers) {
    std::vector<Argument> arguments = job.call.arguments;
    if (job.init &&
        std::ranges::any_of(arguments, [](const Argument& each) { return each.width.bits > 0; })) {
        for (auto& argument : arguments) argument.width = {};
        fill_and_init(job, arguments, seed, buffers);
        for (size_t i = 0; i < arguments.size(); ++i) {
            const IntegerWidth& width = job.call.arguments[i].width;
            if (width.bits > 0 &&
                digest_of(buffers[i]) == digest_of(input_pattern(arguments[i], i, seed), buffers[i].size()))
                arguments[i].width = width;
        }
    }
    fill_and_init(job, arguments, seed, buffers);
}

void try_reference(const KernelJob& job, uint64_t seed, const std::function<void(Phase)>& announce) {
    const std::vector<Argument>& arguments = job.call.arguments;
    load_entry(job.reference.value().program, job.reference->entry);
    for (const bool is_at_end : {true, false}) {
        announce(Phase::reference);
        std::list<FencedMemory> memory;
        HostBuffers buffers;
        for (const auto& argument : arguments) {
            buffers.push_back(argument.is_buffer()
                                  ? memory.emplace_back(argument.bytes()).part(argument.bytes(), is_at_end)
                                  : std::span<std::byte>{});
        }
        make_inputs(job, seed, buffers);
        call_with(*job.reference, job.call, buffers);
        for (size_t i = 0; i < arguments.size(); ++i) {
            if (is_output(arguments[i].access) && !are_finite(arguments[i].type, buffers[i]))
                throw Fault(Outcome::wrong_result, "the reference's outputs are not finite");
        }
    }
}

}  // namespace perfcal
