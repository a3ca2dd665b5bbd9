// The C API's models and feedback.

#include <cfenv>

#include "api/boundary.h"

using namespace perfcal;

namespace {

/// Reading and storing may fit a model, whose infinities must not spring the traps that a host has set.
class HeldTraps {
public:
    HeldTraps() { std::feholdexcept(&host_); }
    ~HeldTraps() { std::fesetenv(&host_); }

private:
    std::fenv_t host_{};
};

template <class Action>
perfcal_status with_database(Action action) {
    const HeldTraps held;
    return guarded(PERFCAL_BAD_DATABASE, action);
}

void require_file(const std::filesystem::path& path) {
    if (!std::filesystem::exists(path))
        throw Error("{} does not exist; run `perfcal calibrate`", path.string());
}

perfcal_status find(const char* function, const perfcal_models* models, const char* codelet,
                    const char* device, bool under_load, const perfcal_model** out) {
    if (out != nullptr) *out = nullptr;
    if (models == nullptr || codelet == nullptr || device == nullptr || out == nullptr)
        return report_null(function);
    return guarded(PERFCAL_BAD_ARGUMENT, [&] {
        const LiveModel* found = models->catalogue.find(codelet, device, under_load);
        const DeviceModel* model = found != nullptr ? found->current() : nullptr;
        if (model == nullptr) return report_no_model(codelet, device, device);
        *out = reinterpret_cast<const perfcal_model*>(found);
        return freshness_of(*std::ranges::max_element(model->variants, {}, &VariantModel::is_stale));
    });
}

[[gnu::cold]] perfcal_status report_gone() {
    return report(PERFCAL_NO_MODEL,
                  {"the reloaded database no longer serves this model; see `perfcal show`"});
}

[[gnu::cold]] perfcal_status report_sizes(const DeviceModel& model) {
    constexpr std::array counts{"no sizes", "1 size", "2 sizes", "3 sizes", "4 sizes"};
    static_assert(counts.size() == most_sizes + 1);
    return report(PERFCAL_BAD_ARGUMENT,
                  {model.codelet().name, " takes ", counts[model.size_count()], ", each 1 or more"});
}

[[gnu::cold, gnu::noinline]] perfcal_status report_invalid(const VariantModel& variant,
                                                           std::span<const int64_t> sizes) {
    const SeriesRecord& record = variant.pool.record();
    return report(PERFCAL_NO_MODEL,
                  {record.codelet.name, "/", record.variant, " is not served on ", record.device.id,
                   " at these sizes: ", variant.valid_sizes.objection(sizes)});
}

using OwnSizes = std::span<const int64_t>;

/// Checks the arguments, and hands `use` the prediction and the sizes in the model's order.
template <class Use>
perfcal_status with_prediction(const char* function, const perfcal_model* handle, const char* variant_name,
                               const int64_t* first_size, size_t count, bool has_output, Use use) {
    if (handle == nullptr || (first_size == nullptr && count > 0) || !has_output)
        return report_null(function);
    const DeviceModel* model = live(handle).current();
    if (model == nullptr) return report_gone();
    if (count != model->size_count() || !are_positive({first_size, count})) return report_sizes(*model);

    const VariantModel* named = variant_name != nullptr ? model->variant(variant_name) : nullptr;
    if (variant_name != nullptr && named == nullptr) {
        return report(PERFCAL_NO_MODEL, {model->codelet().name, " has no model of the variant '",
                                         variant_name, "' on ", model->device().id});
    }
    std::span sizes(first_size, count);
    std::array<int64_t, most_sizes> reordered;
    if (count > 1 && !model->places_in_call.empty()) [[unlikely]] {
        for (size_t axis = 0; axis < count; ++axis) reordered[axis] = sizes[model->places_in_call[axis]];
        sizes = {reordered.data(), count};
    }
    const auto prediction = named != nullptr ? DeviceModel::predict(sizes, *named) : model->predict(sizes);
    if (!prediction) return report_invalid(named != nullptr ? *named : model->variants.front(), sizes);
    use(*prediction, sizes);
    return freshness_of(*prediction->variant);
}

perfcal_parameter in_c(const Configuration::value_type& entry) {
    return {entry.first.c_str(), entry.second.c_str(), numeric_value(entry.second)};
}

static_assert(PERFCAL_MAX_SIZES == most_sizes);
static_assert(PERFCAL_MEASURED == static_cast<int>(Basis::measured) &&
              PERFCAL_INTERPOLATED == static_cast<int>(Basis::interpolated) &&
              PERFCAL_EXTRAPOLATED == static_cast<int>(Basis::extrapolated));

perfcal_estimate in_c(const Estimate& estimate) {
    return {estimate.time_us, estimate.low_us, estimate.high_us, static_cast<perfcal_basis>(estimate.basis)};
}

}  // namespace

perfcal_status perfcal_open(const char* path_or_null, perfcal_models** out) {
    if (out == nullptr) return report_null(__func__);
    *out = nullptr;
    return with_database([&] {
        const std::filesystem::path path = path_or_null != nullptr ? path_or_null : default_database_path();
        require_file(path);
        *out = new perfcal_models{Catalogue(path)};
        return PERFCAL_OK;
    });
}

perfcal_status perfcal_reload(perfcal_models* models) {
    if (models == nullptr) return report_null(__func__);
    return with_database([&] {
        require_file(models->catalogue.path());
        models->catalogue.reload();
        return PERFCAL_OK;
    });
}

void perfcal_close(perfcal_models* models) {
    if (models != nullptr) perfcal_flush(models);
    delete models;
}

perfcal_status perfcal_find(const perfcal_models* models, const char* codelet, const char* device,
                            const perfcal_model** out) {
    return find(__func__, models, codelet, device, false, out);
}

perfcal_status perfcal_find_loaded(const perfcal_models* models, const char* codelet, const char* device,
                                   const perfcal_model** out) {
    return find(__func__, models, codelet, device, true, out);
}

perfcal_status perfcal_device_name(const perfcal_model* model, const char** out) {
    if (model == nullptr || out == nullptr) return report_null(__func__);
    const DeviceModel* current = live(model).current();
    if (current == nullptr) return report_gone();
    *out = current->is_imported() ? "" : current->device().name.c_str();
    return PERFCAL_OK;
}

perfcal_status perfcal_borrowed_from(const perfcal_model* model, const char** out) {
    if (model == nullptr || out == nullptr) return report_null(__func__);
    const DeviceModel* current = live(model).current();
    if (current == nullptr) return report_gone();
    const ServedPool& pool = current->variants.front().pool;
    *out = pool.is_borrowed ? pool.series.front()->host.c_str() : "";
    return PERFCAL_OK;
}

[[gnu::flatten]] perfcal_status perfcal_predict(const perfcal_model* model, const int64_t* sizes,
                                                size_t count, perfcal_estimate* out) {
    const auto give = [&](const Prediction& prediction, OwnSizes /*own*/) {
        *out = in_c(prediction.estimate);
    };
    // With the count a constant, the loops over sizes go.
    return count == 1 ? with_prediction(__func__, model, nullptr, sizes, 1, out != nullptr, give)
                      : with_prediction(__func__, model, nullptr, sizes, count, out != nullptr, give);
}

perfcal_status perfcal_best_variant(const perfcal_model* model, const int64_t* sizes, size_t count,
                                    const char** out) {
    return with_prediction(
        __func__, model, nullptr, sizes, count, out != nullptr,
        [&](const Prediction& prediction, OwnSizes /*own*/) { *out = prediction.variant->name().c_str(); });
}

perfcal_status perfcal_predict_variant(const perfcal_model* model, const char* variant_or_null,
                                       const int64_t* sizes, size_t count, perfcal_estimate* out) {
    return with_prediction(
        __func__, model, variant_or_null, sizes, count, out != nullptr,
        [&](const Prediction& prediction, OwnSizes /*own*/) { *out = in_c(prediction.estimate); });
}

perfcal_status perfcal_predict_energy(const perfcal_model* model, const char* variant_or_null,
                                      const int64_t* sizes, size_t count, perfcal_energy* out) {
    const VariantModel* lacking = nullptr;
    const auto give = [&](const Prediction& prediction, OwnSizes /*own*/) {
        const auto energy = prediction.energy();
        energy ? void(*out = {energy->joules, energy->low, energy->high})
               : void(lacking = prediction.variant);
    };
    const perfcal_status status =
        with_prediction(__func__, model, variant_or_null, sizes, count, out != nullptr, give);
    if (lacking == nullptr) return status;
    return report(PERFCAL_NO_MODEL, {"the variant '", lacking->name(),
                                     "' has no energy model; run `perfcal calibrate --energy`"});
}

perfcal_status perfcal_parameters(const perfcal_model* model, const char* variant_or_null,
                                  const int64_t* sizes, size_t count, perfcal_parameter* out, size_t capacity,
                                  size_t* total) {
    const auto give = [&](const Prediction& prediction, OwnSizes own) {
        *total = 0;
        for (const auto& entry : prediction.variant->pool.record().tuning.at(own)) {
            if (*total < capacity) out[*total] = in_c(entry);
            ++*total;
        }
    };
    return with_prediction(__func__, model, variant_or_null, sizes, count,
                           total != nullptr && (out != nullptr || capacity == 0), give);
}

perfcal_status perfcal_find_parameter(const perfcal_model* model, const char* variant_or_null,
                                      const int64_t* sizes, size_t count, const char* name,
                                      perfcal_parameter* out) {
    const VariantModel* lacking = nullptr;
    const auto give = [&](const Prediction& prediction, OwnSizes own) {
        const Configuration& all = prediction.variant->pool.record().tuning.at(own);
        const auto found = std::ranges::find_if(all, [&](const auto& entry) { return entry.first == name; });
        found != all.end() ? void(*out = in_c(*found)) : void(lacking = prediction.variant);
    };
    const perfcal_status status = with_prediction(__func__, model, variant_or_null, sizes, count,
                                                  name != nullptr && out != nullptr, give);
    if (lacking == nullptr) return status;
    return report(PERFCAL_BAD_ARGUMENT, {"the variant '", lacking->name(), "' has no tunable '", name, "'"});
}

perfcal_status perfcal_observe(const perfcal_model* model, const char* variant_or_null, const int64_t* sizes,
                               size_t count, double time_us) {
    if (!std::isfinite(time_us) || time_us <= 0)
        return report(PERFCAL_BAD_ARGUMENT, {"an observed time must be positive and finite"});
    const auto observe = [&](const Prediction& prediction, OwnSizes own) {
        live(model).observe(*prediction.variant, own, time_us);
    };
    return guarded(PERFCAL_BAD_ARGUMENT, [&] {
        return with_prediction("perfcal_observe", model, variant_or_null, sizes, count, true, observe);
    });
}

perfcal_status perfcal_flush(perfcal_models* models) {
    if (models == nullptr) return report_null(__func__);
    return with_database([&] {
        models->catalogue.store_observations();
        return PERFCAL_OK;
    });
}

perfcal_status perfcal_drift(const perfcal_model* model, double* factor) {
    if (model == nullptr || factor == nullptr) return report_null(__func__);
    const DeviceModel* current = live(model).current();
    if (current == nullptr) return report_gone();
    *factor = 1;
    for (const auto& variant : current->variants) {
        const double drift = variant.correction.get().drift;
        if (std::abs(std::log(drift)) > std::abs(std::log(*factor))) *factor = drift;
    }
    return PERFCAL_OK;
}
