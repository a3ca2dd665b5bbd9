#include "engine/health/host_loop.h"

#include "core/text.h"
#include "host/installation.h"
#include "spec/manifest.h"

namespace perfcal::engine {
namespace {

// About as long as the products that it is held against, so that it meets the same clocks and the same noise.
constexpr double longest_loop_s = 0.03;

}  // namespace

HostLoop::HostLoop(Run& run, DeviceHandle& device, Kind kind)
    : codelet_(read_manifest(private_folder() / "kernels" /
                             (kind == Kind::clock ? "add_chain/chain.toml" : "fma_loop/loop.toml"))),
      series{.device = &device.info,
             .codelet = &codelet_,
             .variant = kind == Kind::narrow_peak ? &codelet_.variants.back() : &codelet_.variants.front(),
             .results = {{codelet_.info, codelet_.manifest, device.info.identity,
                          codelet_.variants.front().name, Tuning::everywhere({})}}},
      ladder(run, device, {&series},
             {{codelet_.info.sizes[0].from}, codelet_.info.largest_sizes(), longest_loop_s},
             /*is_stored=*/false) {}

std::vector<HostLoop::Kind> peaks_of(const DeviceInfo& device) {
    if (device.identity.backend != host_backend) return {};
    if (device.rating.vector_bits < 512) return {HostLoop::Kind::peak};
    return {HostLoop::Kind::peak, HostLoop::Kind::narrow_peak};
}

HostLoop::Kind peak_for(const Series& product) {
    const std::string code = lower_case(value_of(product.record().details, blas_code));
    return product.device->rating.vector_bits >= 512 && (code == "haswell" || code == "zen")
               ? HostLoop::Kind::narrow_peak
               : HostLoop::Kind::peak;
}

void mention_narrow_code(HealthCheck& check, const Series& product) {
    if (check.status == CheckStatus::ok && peak_for(product) == HostLoop::Kind::narrow_peak)
        check.cause = "of AVX2's peak: OPENBLAS_CORETYPE or an old BLAS leaves AVX-512 unused";
}

}  // namespace perfcal::engine
