#include "cli/runtime_models.h"

#include "cli/installation.h"
#include "core/manifest.h"
#include "core/text.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

/// A file may give a square GEMM's times against `n` alone, so equal sizes stand in for each other there.
std::optional<Sizes> sizes_for(const DeviceModel& model, const RuntimeModels::Call& call) {
    if (auto sizes = model.codelet().in_order(call.size_names, call.sizes)) return sizes;
    const auto is_called = [&](const SizeRange& size) {
        return std::ranges::any_of(call.size_names, std::bind_front(same_but_for_case, size.name));
    };
    const bool is_square = std::ranges::adjacent_find(call.sizes, std::not_equal_to{}) == call.sizes.end();
    if (!model.is_imported() || model.size_count() == 0 || !is_square ||
        !std::ranges::all_of(model.codelet().sizes, is_called)) {
        return std::nullopt;
    }
    return Sizes(model.size_count(), call.sizes[0]);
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

RuntimeModels::RuntimeModels(const CommonOptions& common, const QueryOptions& options)
    : RuntimeModels(common, options, Database::open_for_reading(common.database_path())) {}

RuntimeModels::RuntimeModels(const CommonOptions& common, const QueryOptions& options, Database database)
    : gaps(options),
      catalogue_(common.database_path(), options.cache),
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
        throw Error("{} on {} has the sizes [{}], not [{}]; give exactly those", call.codelet, device,
                    join(model->codelet().size_names(), ", "), join(call.size_names, ", "));
    }
    const auto prediction = model->predict(*sizes, variant);
    if (!prediction) return std::nullopt;
    if (warned_of_.insert(prediction->variant).second) warn_about(*prediction->variant);
    return Answer{model, std::move(*sizes), prediction->estimate};
}

bool RuntimeModels::may_run(const std::string& codelet, std::string_view backend) const {
    const auto manifest = finder_.built_ins().find(codelet);
    return manifest == finder_.built_ins().end() ||
           std::ranges::count(read_manifest(manifest->second).variants, backend, &Variant::backend) != 0;
}

}  // namespace perfcal
