#include <perfcal/perfcal.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "core/error.h"
#include "db/database.h"
#include "sched/snapshot.h"

struct perfcal_models {
    perfcal::Snapshot snapshot;
};

namespace {

// A plain array: a thread-local with a destructor would keep the library from being unloaded.
thread_local std::array<char, 512> last_error{};

perfcal_status report(perfcal_status status, const char* message) {
    std::snprintf(last_error.data(), last_error.size(), "%s", message);
    return status;
}

}  // namespace

perfcal_status perfcal_open(const char* path_or_null, perfcal_models** out) {
    if (out == nullptr) return report(PERFCAL_BAD_ARGUMENT, "perfcal_open: `out` is null");
    *out = nullptr;
    try {
        const std::filesystem::path path =
            path_or_null != nullptr ? path_or_null : perfcal::default_database_path();
        if (!std::filesystem::exists(path)) {
            throw perfcal::Error("{} does not exist; run `perfcal calibrate`", path.string());
        }
        auto database = perfcal::Database::open_for_reading(path);
        *out = new perfcal_models{{database, {}}};
        return PERFCAL_OK;
    } catch (const std::exception& error) {
        return report(PERFCAL_BAD_DATABASE, error.what());
    }
}

perfcal_status perfcal_find(const perfcal_models* models, const char* codelet, const char* device,
                            const perfcal_model** out) {
    if (out != nullptr) *out = nullptr;
    if (models == nullptr || codelet == nullptr || device == nullptr || out == nullptr) {
        return report(PERFCAL_BAD_ARGUMENT, "perfcal_find: an argument is null");
    }
    const perfcal::DeviceModel* model = models->snapshot.find(codelet, device);
    if (model == nullptr) {
        return report(PERFCAL_NO_MODEL, "no model of that codelet on that device; calibrate it");
    }
    *out = reinterpret_cast<const perfcal_model*>(model);
    for (const auto& variant : model->variants) {
        if (!variant.pool.stale_reason.empty())
            return report(PERFCAL_STALE, variant.pool.stale_reason.c_str());
    }
    return PERFCAL_OK;
}

perfcal_status perfcal_predict(const perfcal_model* model, const int64_t* sizes, size_t count,
                               perfcal_estimate* out) {
    if (model == nullptr || (sizes == nullptr && count > 0) || out == nullptr) {
        return report(PERFCAL_BAD_ARGUMENT, "perfcal_predict: an argument is null");
    }
    const auto& served = *reinterpret_cast<const perfcal::DeviceModel*>(model);
    if (count != served.codelet().sizes.size() ||
        std::any_of(sizes, sizes + count, [](int64_t size) { return size < 1; })) {
        return report(PERFCAL_BAD_ARGUMENT,
                      "perfcal_predict: give each of the codelet's sizes, all 1 or more");
    }
    const auto [estimate, variant] = served.predict({sizes, count});
    *out = {estimate.time_us, estimate.low_us, estimate.high_us, static_cast<perfcal_basis>(estimate.basis)};
    return variant->pool.stale_reason.empty() ? PERFCAL_OK
                                              : report(PERFCAL_STALE, variant->pool.stale_reason.c_str());
}

void perfcal_close(perfcal_models* models) {
    delete models;
}

const char* perfcal_last_error() {
    return last_error.data();
}
