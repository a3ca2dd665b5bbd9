#include "bench/opencl/device.h"

#include <algorithm>
#include <utility>

#include "bench/worker/nvml.h"
#include "bench/worker/sharing.h"
#include "core/units.h"

namespace perfcal::opencl {
namespace {

/// OpenCL has no call to pin memory; drivers pin a buffer that they allocate on the host and map.
class PinnedMemory final : public Memory {
public:
    PinnedMemory(const Context& context, size_t bytes)
        : queue_(context.queue), memory_(context, bytes, CL_MEM_ALLOC_HOST_PTR) {
        cl_int status = CL_SUCCESS;
        address_ = queue_.enqueueMapBuffer(memory_.buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, bytes,
                                           nullptr, nullptr, &status);
        check(status, "clEnqueueMapBuffer");
    }
    PinnedMemory(const PinnedMemory&) = delete;
    PinnedMemory& operator=(const PinnedMemory&) = delete;
    ~PinnedMemory() override {
        queue_.enqueueUnmapMemObject(memory_.buffer, address_);
        queue_.finish();
    }

    std::byte* on_host() override { return static_cast<std::byte*>(address_); }

private:
    cl::CommandQueue queue_;
    DeviceMemory memory_;
    void* address_;
};

double microseconds_between(cl_ulong start_ns, cl_ulong end_ns) {
    return 1e-3 * static_cast<double>(static_cast<int64_t>(end_ns - start_ns));
}

class OpenClDevice final : public Device {
public:
    explicit OpenClDevice(cl::Device device)
        : context_(std::move(device)),
          nvml_(pci_address(context_.device)),
          sharing_(has_extension(context_.device, "cl_nv_device_attribute_query")),
          queues_{context_.queue} {
        while (std::ssize(queues_) < queue_count) queues_.push_back(context_.new_queue());
    }

    std::unique_ptr<Memory> allocate(size_t bytes) override {
        return std::make_unique<DeviceMemory>(context_, bytes);
    }

    std::unique_ptr<Memory> allocate_pinned(size_t bytes) override {
        return std::make_unique<PinnedMemory>(context_, bytes);
    }

    void upload(Region to, const std::byte* from) override {
        check(queue().enqueueWriteBuffer(buffer_of(to), CL_FALSE, to.offset, to.bytes, from, nullptr,
                                         context_.next_event()),
              "clEnqueueWriteBuffer");
    }

    void download(std::byte* to, Region from) override {
        check(queue().enqueueReadBuffer(buffer_of(from), CL_FALSE, from.offset, from.bytes, to, nullptr,
                                        context_.next_event()),
              "clEnqueueReadBuffer");
    }

    void copy(Region to, Region from) override {
        check(queue().enqueueCopyBuffer(buffer_of(from), buffer_of(to), from.offset, to.offset, to.bytes,
                                        nullptr, context_.next_event()),
              "clEnqueueCopyBuffer");
    }

    void copy_rectangle(Region to, Region from, const Rectangle& shape) override {
        using Triple = std::array<size_t, 3>;
        const auto [width, rows, to_pitch, from_pitch] = shape;
        const Triple to_origin{to.offset % to_pitch, to.offset / to_pitch, 0};
        const Triple from_origin{from.offset % from_pitch, from.offset / from_pitch, 0};
        const Triple extent{width, rows, 1};
        if (from.on_host() != nullptr) {
            check(queue().enqueueWriteBufferRect(buffer_of(to), CL_FALSE, to_origin, Triple{}, extent,
                                                 to_pitch, 0, from_pitch, 0, from.on_host()),
                  "clEnqueueWriteBufferRect");
        } else if (to.on_host() != nullptr) {
            check(queue().enqueueReadBufferRect(buffer_of(from), CL_FALSE, from_origin, Triple{}, extent,
                                                from_pitch, 0, to_pitch, 0, to.on_host()),
                  "clEnqueueReadBufferRect");
        } else {
            check(queue().enqueueCopyBufferRect(buffer_of(from), buffer_of(to), from_origin, to_origin,
                                                extent, from_pitch, 0, to_pitch, 0),
                  "clEnqueueCopyBufferRect");
        }
    }

    void use_queue(int index) override {
        if (index == current_) return;
        check(queue().flush(), "clFlush");  // or a driver might hold its work back until the end
        current_ = index;
        last_used_ = std::max(last_used_, index);
    }

    std::unique_ptr<Kernel> build(const Program& program, const Call& call) override {
        return build_kernel(context_, program, call);
    }

    void finish() override {
        for (int i = 0; i <= last_used_; ++i) check(queues_.at(i).finish(), "clFinish");
        last_used_ = current_ = 0;
    }

    std::vector<Method> timing_methods() const override { return {Method::events}; }

    std::optional<double> time(Method /*method*/, const std::function<void()>& enqueue) override {
        // The last `enqueue` may have thrown.
        context_.events.clear();
        context_.markers.clear();
        context_.is_timing = true;
        enqueue();
        context_.is_timing = false;
        finish();
        // Each command's own span, which leaves out the gaps between launches as a gate would.
        double total_us = 0;
        for (const auto& event : std::exchange(context_.events, {})) {
            total_us += microseconds_between(event.getProfilingInfo<CL_PROFILING_COMMAND_START>(),
                                             event.getProfilingInfo<CL_PROFILING_COMMAND_END>());
        }
        if (const auto markers = std::exchange(context_.markers, {}); !markers.empty()) {
            total_us += microseconds_between(markers.front().getProfilingInfo<CL_PROFILING_COMMAND_END>(),
                                             markers.back().getProfilingInfo<CL_PROFILING_COMMAND_END>());
        }
        return total_us;
    }

    void flush_cache(std::span<const Region> /*regions*/) override {
        // NVIDIA's driver reports its first-level caches here, so cover any current GPU's last level too.
        const size_t half =
            std::max<size_t>(context_.device.getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>(), 64 * mib);
        if (!cache_filler_) cache_filler_.emplace(context_, 2 * half);
        copy({&*cache_filler_, 0, half}, {&*cache_filler_, half, half});
    }

    bool is_throttled() override { return nvml_.is_throttled(); }
    double clock_mhz() override { return nvml_.clock_mhz(); }
    bool is_host() const override { return is_cpu(context_.device); }
    EnergyCounter energy_counter() override {
        return is_host() ? host_energy_counter() : nvml_.energy_counter();
    }

    bool is_shared() override {
        if (is_host()) return false;
        if (!tiny_buffer_) tiny_buffer_.emplace(context_, kib);
        return sharing_.waits_for_others([this] {
            check(context_.queue.enqueueFillBuffer(tiny_buffer_->buffer, cl_ulong{1}, 0, kib),
                  "clEnqueueFillBuffer");
            finish();
        });
    }

private:
    const cl::CommandQueue& queue() const { return queues_.at(current_); }

    Context context_;
    Nvml nvml_;
    SharingWatch sharing_;
    std::vector<cl::CommandQueue> queues_;
    int current_ = 0;
    int last_used_ = 0;
    std::optional<DeviceMemory> cache_filler_;
    std::optional<DeviceMemory> tiny_buffer_;
};

}  // namespace

std::unique_ptr<Device> open_device(const MachineMap& /*machine*/, int ordinal) {
    return std::make_unique<OpenClDevice>(device_at(ordinal));
}

}  // namespace perfcal::opencl
