// What the Python package needs beyond the public API. libperfcal does not have these, and they may change.

#include <cmath>

#include "api/boundary.h"

using namespace perfcal;

namespace {

constexpr auto not_served = static_cast<perfcal_basis>(3);

const DeviceModel& served(const perfcal_model* model) {
    return *live(model).current();  // the package never reloads
}

}  // namespace

extern "C" {

perfcal_status perfcal_python_open(const char* path_or_null, int on_device_clock, int is_cold,
                                   perfcal_models** out) {
    return guarded(PERFCAL_BAD_DATABASE, [&] {
        *out = new perfcal_models{Catalogue(path_or_null != nullptr ? path_or_null : default_database_path(),
                                            is_cold != 0 ? Cache::cold : Cache::warm,
                                            on_device_clock != 0 ? Clock::device : Clock::host)};
        return PERFCAL_OK;
    });
}

/// Of that place in a call; null after the last.
const char* perfcal_python_size_name(const perfcal_model* model, size_t place) {
    const std::vector<size_t>& places = served(model).places_in_call;
    const size_t axis = places.empty() ? place : std::ranges::find(places, place) - places.begin();
    const std::vector<SizeRange>& sizes = served(model).codelet().sizes;
    return axis < sizes.size() ? sizes[axis].name.c_str() : nullptr;
}

/// Whether all that keeps a tuned function's one variant from these sizes is that none so far out was
/// verified.
int perfcal_python_is_only_unverified(const perfcal_model* model, const int64_t* sizes, size_t count) {
    return served(model).variants.front().valid_sizes.is_only_unverified({sizes, count}) ? 1 : 0;
}

/// `perfcal_predict_variant` for each row of sizes.
perfcal_status perfcal_python_predict(const perfcal_model* model, const char* variant_or_null,
                                      const int64_t* sizes, size_t rows, perfcal_estimate* out) {
    const size_t count = served(model).size_count();
    for (size_t row = 0; row < rows; ++row) {
        const perfcal_status status =
            perfcal_predict_variant(model, variant_or_null, sizes + row * count, count, out + row);
        if (status > PERFCAL_NO_MODEL) return status;
        if (status == PERFCAL_NO_MODEL) out[row] = {NAN, NAN, NAN, not_served};
    }
    return PERFCAL_OK;
}
}
