#pragma once

#include <perfcal/perfcal.h>

#include "serve/catalogue.h"

struct perfcal_models {
    perfcal::Catalogue catalogue;
};

namespace perfcal {

/// Keeps the pieces, joined, for `perfcal_last_error`, and returns the status. It allocates nothing.
[[gnu::cold]] perfcal_status report(perfcal_status status,
                                    std::initializer_list<std::string_view> pieces) noexcept;

[[gnu::cold]] perfcal_status report_null(const char* function) noexcept;

/// `device` is what the message calls the one with that `id`. It may throw `std::bad_alloc`.
[[gnu::cold]] perfcal_status report_no_model(std::string_view codelet, std::string_view device,
                                             std::string_view id);

inline const LiveModel& live(const perfcal_model* model) {
    return *reinterpret_cast<const LiveModel*>(model);
}

inline perfcal_status freshness_of(const VariantModel& variant) {
    return variant.is_stale ? report(PERFCAL_STALE, {variant.pool.stale_reason}) : PERFCAL_OK;
}

inline bool are_positive(std::span<const int64_t> sizes) {
    return std::ranges::all_of(sizes, [](int64_t size) { return size >= 1; });
}

/// Turns whatever `action` throws into a status.
template <class Action>
perfcal_status guarded(perfcal_status on_error, Action action) {
    try {
        return action();
    } catch (const std::bad_alloc&) {
        return report(PERFCAL_NO_MEMORY, {"out of memory"});
    } catch (const std::exception& error) {
        return report(on_error, {error.what()});
    }
}

}  // namespace perfcal
