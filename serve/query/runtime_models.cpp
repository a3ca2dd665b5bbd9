#include "serve/query/runtime_models.h"

#include "core/backend.h"
#include "core/text.h"
#include "host/installation.h"
#include "serve/size_order.h"
#include "spec/manifest.h"

namespace perfcal {
namespace {

constexpr const char* cannot_be_calibrated = "; it cannot be calibrated, so learn or import its times there";
constexpr const char* help_of_learn = "perfcal learn starpu --help";

namespace fs = std::filesystem;

std::optional<Sizes> sizes_for(const DeviceModel& model, const RuntimeModels::Call& call) {
    SizeOrder::Values storage{};
    const auto order = SizeOrder::between(call.size_names, model);
    const auto sizes = order ? order->apply(call.sizes, storage) : std::nullopt;
    return sizes ? std::optional(Sizes(sizes->begin(), sizes->end())) : std::nullopt;
}

}  // namespace

Application find_application(const std::string& word) {
    std::vector<std::string> shipped;
    for (const auto& file : fs::directory_iterator(private_folder() / "kernels" / "applications")) {
        if (same_but_for_case(word, shipped.emplace_back(file.path().stem()))) return read_application(file);
    }
    if (std::error_code unreadable; fs::exists(word, unreadable)) return read_application(word);
    throw Error("'{}' is neither a mapping file nor a shipped one; {}", word, suggest(word, shipped));
}

RuntimeModels::RuntimeModels(const Invocation& caller, const QueryOptions& options)
    : RuntimeModels(caller, options, Database::open_for_reading(caller.database_path())) {}

RuntimeModels::RuntimeModels(const Invocation& caller, const QueryOptions& options, Database database)
    : invocation(caller),
      gaps(options.cache, options.loaded),
      words_(options.devices),
      catalogue_(caller.database_path(), options.cache),
      finder_(database),
      device_ids_(database.read_device_ids()) {
    check_device_words(options.devices, database);
    for (const auto* model : catalogue_.devices()) {
        if (is_wanted(options.devices, model->device())) devices_.push_back(model->device());
    }
}

std::optional<RuntimeModels::Answer> RuntimeModels::predict(const Call& call, const std::string& device,
                                                            const std::string& variant) {
    const DeviceModel* model = catalogue_.for_runtime(call.codelet, device);
    if (model == nullptr) return std::nullopt;
    auto sizes = sizes_for(*model, call);
    if (!sizes) {
        if (misfits_.insert(model).second) report_misfit(call, *model);
        return std::nullopt;
    }
    const auto prediction = model->predict(*sizes, variant);
    if (!prediction) {
        if ((variant.empty() || model->variant(variant) != nullptr) && refused_.insert(model).second) {
            invocation.warn(fmt::format("{} is not served on {} at some sizes, such as {} ({})", call.codelet,
                                        device, model->codelet().describe(*sizes),
                                        model->objections(*sizes, variant)));
        }
        return std::nullopt;
    }
    if (warned_of_.insert(prediction->variant).second) warn_about({prediction->variant}, invocation);
    return Answer{model, std::move(*sizes), prediction->estimate, prediction->energy()};
}

void RuntimeModels::report_misfit(const Call& call, const DeviceModel& model) const {
    const std::string what =
        fmt::format("{} on {} has the sizes [{}], not [{}]", call.codelet, model.device().id,
                    join(model.codelet().size_names(), ", "), join(call.size_names, ", "));
    const auto fits = [&](const DeviceModel* other) {
        return other->codelet().name == call.codelet && SizeOrder::between(call.size_names, *other);
    };
    if (std::ranges::none_of(catalogue_.models(), fits)) throw Error("{}; give exactly those", what);
    invocation.warn(what + ", so the device is left out");
}

const std::string& RuntimeModels::name_of(const std::string& word) {
    if (names_.contains(word)) return names_.at(word);
    const std::string name = finder_.name_of(word);
    std::vector<SeriesResults> served;
    for (const auto* model : word != name ? catalogue_.models() : std::vector<const DeviceModel*>{}) {
        for (const auto& variant : model->variants)
            served.push_back(
                {.record = variant.pool.record(), .run_kind = variant.pool.series.front()->run_kind});
    }
    const size_t count = served.size();
    if (count > 0) finder_.keep_meant(word, served);
    if (served.size() != count) {
        throw Error(
            "the models served for '{}' are another manifest's; give the codelet in {} another name, or "
            "calibrate it with --force",
            name, word);
    }
    return names_[word] = name;
}

void RuntimeModels::add_nowhere(const std::string& codelet, const std::string& reason) {
    if (finder_.is_imported(codelet))
        return gaps.add({codelet}, words_, reason + cannot_be_calibrated, help_of_learn);
    const auto has_variant = [&](const std::string& word) {
        return backend_of_id(word).empty() || may_run(codelet, backend_of_id(word));
    };
    if (words_.empty() || std::ranges::any_of(words_, has_variant))
        return gaps.add({codelet}, words_, reason);
    gaps.add({codelet}, words_, "it has no variant there", "perfcal codelets " + shell_word(codelet));
}

void RuntimeModels::note_left_out(const std::string& codelet, const std::string& device) {
    const std::string reason = fmt::format(
        "no model{}, so the device is left out",
        catalogue_.for_runtime(codelet, device) != nullptr ? " that the application can use" : "");
    if (finder_.is_imported(codelet))
        return gaps.note({codelet}, {device}, reason + cannot_be_calibrated, help_of_learn);
    gaps.note({codelet}, {device}, reason);
}

std::vector<std::optional<std::string>> RuntimeModels::variants_on(const std::string& codelet,
                                                                   const std::string& device,
                                                                   const VariantsByBackend& named) const {
    const DeviceModel* model = catalogue_.for_runtime(codelet, device);
    const auto own = named.find(std::string(backend_of_id(device)));
    std::vector<std::optional<std::string>> variants;
    for (const auto& name : own != named.end() ? own->second : std::vector<std::string>(1))
        variants.push_back(model != nullptr ? variant_for(*model, name) : std::nullopt);
    return variants;
}

/// Times that were imported for a built-in stand for each of its variants.
std::optional<std::string> RuntimeModels::variant_for(const DeviceModel& model,
                                                      const std::string& name) const {
    if (name.empty() || model.variant(name) != nullptr) return name;
    const std::string& codelet = model.codelet().name;
    if (const auto manifest = finder_.built_ins().find(codelet);
        manifest != finder_.built_ins().end() &&
        std::ranges::count(read_manifest(manifest->second).variants, name, &Variant::name) != 0) {
        return model.is_imported() ? std::optional<std::string>("") : std::nullopt;
    }
    // A variant that has run, and failed, is no mistake in the mapping.
    const auto is_it = [&](const SeriesResults& series) { return series.record.variant == name; };
    if (std::ranges::any_of(Database::open_for_reading(catalogue_.path()).read_series({codelet}), is_it))
        return std::nullopt;
    std::vector<std::string> known;
    known.reserve(model.variants.size());
    for (const auto& each : model.variants) known.push_back(each.name());
    throw Error("{} on {} has no model of the variant '{}'; {}", codelet, model.device().id, name,
                suggest(name, known));
}

bool RuntimeModels::may_run(const std::string& codelet, std::string_view backend) const {
    const auto manifest = finder_.built_ins().find(codelet);
    return manifest == finder_.built_ins().end() ||
           std::ranges::count(read_manifest(manifest->second).variants, backend, &Variant::backend) != 0;
}

}  // namespace perfcal
