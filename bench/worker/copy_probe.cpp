#include "bench/worker/copy_probe.h"

#include <fmt/format.h>

#include <cstring>

#include "bench/worker/comparison.h"
#include "bench/worker/fault.h"
#include "bench/worker/host_memory.h"
#include "core/units.h"

namespace perfcal {

CopyProbe::CopyProbe(Workspace& workspace, const ProbeJob& job, uint64_t seed)
    : workspace_(workspace), pinned_(workspace.pinned_on(job.numa_node, 0)), seed_(seed) {
    if (job.kind == ProbeKind::async_copies) {
        plan_streams(job.size);
    } else if (job.kind == ProbeKind::pitched_copy) {
        plan_pitched(from_name<CopyDirection>(job.variant).value(), job.size);
    } else {
        plan_far_offsets(job.size);
    }
    has_device_time = false;
    launch.run = [this] {
        for (const auto& step : steps_) enqueue(step);
        workspace_.device().use_queue(0);
    };
}

size_t CopyProbe::add(std::string name, Region region, size_t origin) {
    device_buffers.push_back(region);
    buffers_.push_back({std::move(name), region, origin, std::vector<std::byte>(region.bytes)});
    return buffers_.size() - 1;
}

/// Each copy reads what the one before it on its stream wrote, so one that overtakes shows.
void CopyProbe::plan_streams(size_t bytes) {
    const std::vector<size_t> sizes(size_t{2} * queue_count, bytes);
    const auto on_host = pinned_.partition(sizes);
    const auto on_device = workspace_.on_device().partition(sizes);
    for (int queue = 0; queue < queue_count; ++queue) {
        const auto name = [&](const char* what) { return fmt::format("stream {}'s {}", queue, what); };
        const size_t first = add(name("source"), on_host[queue]);
        add(name("upload"), on_device[queue]);
        add(name("copy on the device"), on_device[queue_count + queue]);
        add(name("download"), on_host[queue_count + queue]);
        for (size_t from = first; from < first + 3; ++from) steps_.push_back({from + 1, from, queue});
    }
}

void CopyProbe::plan_pitched(CopyDirection direction, size_t rows) {
    const Rectangle rectangle{.width = 1001, .rows = rows, .to_pitch = 1536, .from_pitch = 1024};
    const std::vector sizes{rows * rectangle.to_pitch, rows * rectangle.from_pitch};
    const auto on_host = pinned_.partition(sizes);
    // OpenCL allows two pitches only between two allocations.
    own_memory_ = workspace_.device().allocate(sizes[1]);
    const size_t to =
        add("the destination",
            direction == CopyDirection::d2h ? on_host[0] : workspace_.on_device().partition({sizes[0]})[0]);
    const size_t from = add(
        "the source", direction == CopyDirection::h2d ? on_host[1] : Region{own_memory_.get(), 0, sizes[1]});
    steps_.push_back({to, from, 0, rectangle});
}

/// The allocation is touched only around the offset, and at its start, where an offset that wraps would land.
void CopyProbe::plan_far_offsets(size_t offset) {
    constexpr size_t window = 64 * kib;
    own_memory_ = workspace_.device().allocate(offset + 3 * window);
    const auto add_window = [&](size_t start, size_t bytes) {
        return add("the allocation", {own_memory_.get(), start, bytes}, start);
    };
    const auto on_host = pinned_.partition({window, window});
    const size_t source = add("the source", on_host[0]);
    add_window(0, 3 * window);
    const size_t across = add_window(offset - window / 2, window);
    const size_t beyond = add_window(offset + window, window);
    const size_t result = add("the download", on_host[1]);
    steps_ = {{across, source}, {beyond, across}, {result, beyond}};
}

void CopyProbe::enqueue(const Step& step) {
    Device& device = workspace_.device();
    const Region to = buffers_[step.to].region;
    const Region from = buffers_[step.from].region;
    device.use_queue(step.queue);
    if (step.rectangle) {
        device.copy_rectangle(to, from, *step.rectangle);
    } else if (from.on_host() != nullptr) {
        device.upload(to, from.on_host());
    } else if (to.on_host() != nullptr) {
        device.download(to.on_host(), from);
    } else {
        device.copy(to, from);
    }
}

void CopyProbe::reset_outputs() {
    for (auto& buffer : buffers_) {
        seed_ = mix(seed_, 0);
        Pattern{Pattern::Kind::bytes, ElementType::u8, seed_}.fill(buffer.expected, 0);
        workspace_.copy_from_host(buffer.region, buffer.expected.data());
        evict_for_upload(workspace_.device(), buffer.region);
    }
    for (const auto& step : steps_) {
        auto& to = buffers_[step.to].expected;
        const auto& from = buffers_[step.from].expected;
        const auto [width, rows, to_pitch, from_pitch] = step.rectangle.value_or(Rectangle{to.size(), 1});
        for (size_t row = 0; row < rows; ++row)
            std::memcpy(&to[row * to_pitch], &from[row * from_pitch], width);
    }
}

void CopyProbe::verify(Measured& result) {
    for (const auto& buffer : buffers_) {
        Comparison comparison(ElementType::u8);
        workspace_.inspect(buffer.region, [&](std::span<const std::byte> slice, size_t offset) {
            comparison.exact(slice, offset, &buffer.expected[offset]);
        });
        if (comparison.wrong_count() == 0) continue;
        throw Fault(Outcome::wrong_result,
                    fmt::format("in {}, the byte at offset {} {} ({} of {} bytes wrong)", buffer.name,
                                buffer.origin + comparison.first_wrong(), comparison.complaint(),
                                comparison.wrong_count(), buffer.region.bytes));
    }
    result.measurement.verification = Verification::full;
}

}  // namespace perfcal
