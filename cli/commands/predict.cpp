#include <algorithm>

#include "cli/query.h"
#include "cli/terminal/table.h"
#include "core/backend.h"
#include "core/json.h"
#include "core/text.h"
#include "core/units.h"

namespace perfcal {
namespace {

/// Nothing if the model lacks the variant that was asked for.
std::optional<Prediction> predict(const DeviceModel& model, const Sizes& sizes, const std::string& variant) {
    if (variant.empty()) return model.predict(sizes);
    const auto found = std::ranges::find(model.variants, variant, &VariantModel::name);
    if (found == model.variants.end()) return std::nullopt;
    return Prediction{found->history.predict(sizes), &*found};
}

}  // namespace

ExitStatus run_predict(const CommonOptions& common, const QueryOptions& options) {
    Query query(common, options, {options.clock, options.cache, options.loaded});
    Json predictions = Json::array();
    Table table({"device", "variant", ">time", ">low", ">high", "basis"});
    std::vector<std::string> other_variants;
    for (const auto& [model, sizes] : query.models()) {
        if (options.loaded && !model->loaded && model->device.id == host_backend) {
            query.add_gap(query.codelet(), model->device.id, "no model under load");
            continue;
        }
        const auto prediction = predict(*model, sizes, options.variant);
        if (!prediction) {
            for (const auto& variant : model->variants) {
                other_variants.push_back(variant.name + " on " + model->device.id);
            }
            continue;
        }
        const auto& [estimate, variant] = *prediction;
        predictions.push_back(Query::vouch_for(*model, *variant, sizes));
        predictions.back().update({{"sizes", sizes_json(model->codelet, sizes)},
                                   {"time_us", estimate.time_us},
                                   {"low_us", estimate.low_us},
                                   {"high_us", estimate.high_us},
                                   {"basis", estimate.basis}});
        table.add({device_label(*model), variant->name, format_time(estimate.time_us),
                   format_time(estimate.low_us), format_time(estimate.high_us),
                   std::string(name_of(estimate.basis))});
    }
    if (predictions.empty() && !other_variants.empty()) {
        query.add_gap(query.codelet(), "",
                      fmt::format("no model of the variant '{}', only of {}", options.variant,
                                  join(other_variants, ", ")));
    }
    if (!common.json) table.print();
    return query.finish({{"codelet", query.codelet()},
                         {"clock", options.clock},
                         {"cache", options.cache},
                         {"predictions", predictions}});
}

}  // namespace perfcal
