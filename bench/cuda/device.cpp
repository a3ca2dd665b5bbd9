#include "bench/cuda/device.h"

#include <algorithm>

#include "bench/cuda/all_streams.h"
#include "bench/cuda/cycle_counter.h"
#include "bench/cuda/gate.h"
#include "bench/cuda/toolkit.h"
#include "bench/worker/nvml.h"
#include "bench/worker/sharing.h"

namespace perfcal::cuda {
namespace {

class CudaDevice final : public Device {
public:
    explicit CudaDevice(int ordinal) : context_(ordinal), nvml_(pci_address(context_.device)) {
        streams_[0] = context_.stream;
        for (int i = 1; i < queue_count; ++i)
            CUDA_CALL(cuStreamCreate, &streams_.at(i), CU_STREAM_NON_BLOCKING);
        CUDA_CALL(cuEventCreate, &start_, CU_EVENT_DEFAULT);
        CUDA_CALL(cuEventCreate, &stop_, CU_EVENT_DEFAULT);
    }

    std::unique_ptr<Memory> allocate(size_t bytes) override {
        return std::make_unique<DeviceMemory>(context_, bytes);
    }

    std::unique_ptr<Memory> allocate_pinned(size_t bytes) override {
        return std::make_unique<PinnedMemory>(context_, bytes);
    }

    void upload(Region to, const std::byte* from) override {
        CUDA_CALL(cuMemcpyHtoDAsync, address_of(to), from, to.bytes, stream());
    }

    void download(std::byte* to, Region from) override {
        CUDA_CALL(cuMemcpyDtoHAsync, to, address_of(from), from.bytes, stream());
    }

    void copy(Region to, Region from) override {
        CUDA_CALL(cuMemcpyDtoDAsync, address_of(to), address_of(from), to.bytes, stream());
    }

    void copy_rectangle(Region to, Region from, const Rectangle& shape) override {
        const auto type_of = [](Region region) {
            return region.on_host() != nullptr ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
        };
        CUDA_MEMCPY2D copy{};
        copy.srcMemoryType = type_of(from);
        copy.srcHost = from.on_host();
        copy.srcDevice = from.on_host() != nullptr ? 0 : address_of(from);
        copy.srcPitch = shape.from_pitch;
        copy.dstMemoryType = type_of(to);
        copy.dstHost = to.on_host();
        copy.dstDevice = to.on_host() != nullptr ? 0 : address_of(to);
        copy.dstPitch = shape.to_pitch;
        copy.WidthInBytes = shape.width;
        copy.Height = shape.rows;
        CUDA_CALL(cuMemcpy2DAsync, &copy, stream());
    }

    void use_queue(int index) override {
        current_ = index;
        last_used_ = std::max(last_used_, index);
    }

    std::optional<Launch> direct_copy(Device& peer, Region to, Region from) override {
        const Context& other = static_cast<CudaDevice&>(peer).context_;
        if (!enable_access(context_, other) || !enable_access(other, context_)) return std::nullopt;
        return Launch{[this, &other, to, from] {
            CUDA_CALL(cuMemcpyPeerAsync, address_of(to), other.handle, address_of(from), context_.handle,
                      to.bytes, stream());
        }};
    }

    std::unique_ptr<Kernel> build(const Program& program, const Call& /*call*/) override {
        return build_kernel(context_, program);
    }

    void finish() override {
        context_.activate();
        if (covers_all_streams_) CUDA_CALL(cuCtxSynchronize);
        for (int i = 0; !covers_all_streams_ && i <= last_used_; ++i)
            CUDA_CALL(cuStreamSynchronize, streams_.at(i));
        last_used_ = current_ = 0;
    }

    void cover_all_queues(bool is_on) override {
        covers_all_streams_ = is_on;
        // Frameworks launch on the default stream, and events on another would add the way there and back.
        streams_[0] = is_on ? nullptr : context_.stream;
    }

    std::vector<Method> timing_methods() const override {
        if (covers_all_streams_ && !AllStreams::is_available()) return {};
        if (!can_have_gate()) return {Method::events};
        return {Method::gated_events, Method::events};
    }

    std::optional<double> time(Method method, const std::function<void()>& enqueue) override {
        const bool is_gated = method == Method::gated_events;
        context_.activate();
        if (is_gated && !gate_) gate_.emplace(context_);
        if (covers_all_streams_ && !all_streams_) all_streams_.emplace(context_);
        if (is_gated) gate_->close(stream());
        if (counts_cycles_) cycles_->start();
        CUDA_CALL(cuEventRecord, start_, stream());
        if (covers_all_streams_) all_streams_->start_after(start_);
        enqueue();
        CUDA_CALL(cuEventRecord, stop_, stream());
        if (covers_all_streams_) all_streams_->join(stream());
        if (counts_cycles_) cycles_->stop();
        if (is_gated) gate_->open();
        finish();
        if (is_gated && gate_->gave_way()) return std::nullopt;
        return microseconds_between(start_, stop_) +
               (covers_all_streams_ ? all_streams_->overhang_us(stop_) : 0);
    }

    void flush_cache(std::span<const Region> /*regions*/) override {
        const size_t bytes = attribute(context_.device, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
        if (!cache_filler_) cache_filler_.emplace(context_, bytes);
        CUDA_CALL(cuMemsetD8Async, cache_filler_->address(), 0, bytes, stream());
    }

    bool is_throttled() override { return nvml_.is_throttled(); }
    double clock_mhz() override { return nvml_.clock_mhz(); }
    bool is_host() const override { return false; }
    EnergyCounter energy_counter() override { return nvml_.energy_counter(); }

    double counted_mhz() const override { return counts_cycles_ ? cycles_->megahertz() : 0; }

    void count_cycles(bool is_on) override {
        if (is_on && !cycles_) cycles_ = std::make_unique<CycleCounter>(context_);
        counts_cycles_ = is_on;
    }

    int64_t free_bytes() override {
        size_t free = 0;
        size_t total = 0;
        context_.activate();
        CUDA_CALL(cuMemGetInfo, &free, &total);
        return static_cast<int64_t>(free);
    }

    bool is_shared() override {
        if (!can_have_gate()) return false;
        if (!gate_) gate_.emplace(context_);
        return sharing_.waits_for_others([this] {
            gate_->pass();
            finish();
        });
    }

private:
    /// Returns whether it could. Without a switch, a card has eight peers at most.
    static bool enable_access(const Context& from, const Context& to) {
        int is_reachable = 0;
        CUDA_CALL(cuDeviceCanAccessPeer, &is_reachable, from.device, to.device);
        if (is_reachable == 0) return false;
        from.activate();
        const CUresult result = CUDA_FUNCTION(cuCtxEnablePeerAccess)(to.handle, 0);
        if (result == CUDA_ERROR_TOO_MANY_PEERS) return false;
        if (result != CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED) check(result, "cuCtxEnablePeerAccess");
        return true;
    }

    /// Asked for late, so that a framework has loaded its own NVRTC first.
    bool can_have_gate() const { return toolkit_for(capability_).has_compiler(); }

    CUstream stream() const {
        context_.activate();
        return streams_.at(current_);
    }

    Context context_;
    Nvml nvml_;
    SharingWatch sharing_{/*is_nvidia=*/true};
    const int capability_ = capability_of(context_.device);
    std::array<CUstream, queue_count> streams_{};
    int current_ = 0;
    int last_used_ = 0;
    CUevent start_ = nullptr;
    CUevent stop_ = nullptr;
    std::optional<Gate> gate_;
    bool covers_all_streams_ = false;
    std::optional<AllStreams> all_streams_;
    std::unique_ptr<CycleCounter> cycles_;
    bool counts_cycles_ = false;
    std::optional<DeviceMemory> cache_filler_;
};

}  // namespace

std::unique_ptr<Device> open_device(const MachineMap& /*machine*/, int ordinal) {
    return std::make_unique<CudaDevice>(ordinal);
}

}  // namespace perfcal::cuda
