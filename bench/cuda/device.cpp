#include "bench/cuda/device.h"

#include <utility>

#include "bench/cuda/gate.h"
#include "bench/cuda/kernel.h"
#include "bench/cuda/nvml.h"

namespace perfcal::cuda {
namespace {

class CudaDevice final : public Device {
public:
    explicit CudaDevice(int ordinal) : context_(ordinal), nvml_(pci_address(context_.device)) {
        CUDA_CALL(cuStreamCreate, &second_stream_, CU_STREAM_NON_BLOCKING);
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

    void download_alongside(std::byte* to, Region from) override {
        context_.activate();
        CUDA_CALL(cuMemcpyDtoHAsync, to, address_of(from), from.bytes, second_stream_);
        is_second_stream_busy_ = true;
    }

    std::optional<Launch> direct_copy(Device& peer, Region to, Region from) override {
        const Context& other = static_cast<CudaDevice&>(peer).context_;
        int is_reachable = 0;
        CUDA_CALL(cuDeviceCanAccessPeer, &is_reachable, context_.device, other.device);
        if (is_reachable == 0) return std::nullopt;
        enable_access(context_, other);
        enable_access(other, context_);
        return Launch{[this, &other, to, from] {
            CUDA_CALL(cuMemcpyPeerAsync, address_of(to), other.handle, address_of(from), context_.handle,
                      to.bytes, stream());
        }};
    }

    std::unique_ptr<Kernel> build(const Function& function, const Call& /*call*/) override {
        return build_kernel(context_, function);
    }

    void finish() override {
        CUDA_CALL(cuStreamSynchronize, stream());
        if (std::exchange(is_second_stream_busy_, false)) CUDA_CALL(cuStreamSynchronize, second_stream_);
    }

    std::vector<Method> timing_methods() const override { return {Method::gated_events, Method::events}; }

    std::optional<double> time(Method method, const std::function<void()>& enqueue) override {
        const bool is_gated = method == Method::gated_events;
        context_.activate();
        if (is_gated && !gate_) gate_.emplace(context_);
        if (is_gated) gate_->close();
        CUDA_CALL(cuEventRecord, start_, stream());
        enqueue();
        CUDA_CALL(cuEventRecord, stop_, stream());
        if (is_gated) gate_->open();
        finish();
        if (is_gated && gate_->gave_way()) return std::nullopt;
        float milliseconds = 0;
        CUDA_CALL(cuEventElapsedTime, &milliseconds, start_, stop_);
        return 1e3 * milliseconds;
    }

    void flush_cache(std::span<const Region> /*regions*/) override {
        const size_t bytes = attribute(context_.device, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
        if (!cache_filler_) cache_filler_.emplace(context_, bytes);
        CUDA_CALL(cuMemsetD8Async, cache_filler_->address(), 0, bytes, stream());
    }

    bool is_throttled() override { return nvml_.is_throttled(); }

private:
    static void enable_access(const Context& from, const Context& to) {
        from.activate();
        const CUresult result = CUDA_FUNCTION(cuCtxEnablePeerAccess)(to.handle, 0);
        if (result != CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED) check(result, "cuCtxEnablePeerAccess");
    }

    CUstream stream() const {
        context_.activate();
        return context_.stream;
    }

    Context context_;
    Nvml nvml_;
    CUstream second_stream_ = nullptr;
    bool is_second_stream_busy_ = false;
    CUevent start_ = nullptr;
    CUevent stop_ = nullptr;
    std::optional<Gate> gate_;
    std::optional<DeviceMemory> cache_filler_;
};

}  // namespace

std::unique_ptr<Device> open_device(const MachineMap& /*machine*/, int ordinal) {
    return std::make_unique<CudaDevice>(ordinal);
}

}  // namespace perfcal::cuda
