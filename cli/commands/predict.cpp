#include <set>

#include "cli/query.h"
#include "cli/results/results.h"
#include "cli/terminal/table.h"
#include "core/backend.h"
#include "core/json.h"
#include "core/text.h"
#include "core/units.h"

namespace perfcal {

ExitStatus run_predict(const CommonOptions& common, const QueryOptions& options) {
    Query query(common, options, options.conditions());
    Json predictions = Json::array();
    Table table({"sizes", "device", "variant", ">time", ">low", ">high", "basis", ">", ""});
    std::set<std::string> other_variants;
    std::vector<const Query::Question*> refused;
    std::set<size_t> answered_rows;
    for (const auto& question : query.questions()) {
        const auto& [model, sizes, row] = question;
        const std::string& device = model->device().id;
        if (options.loaded && !model->is_loaded() && device == host_backend) {
            query.add_gap({query.codelet()}, device, "no model under load");
            continue;
        }
        if (!options.variant.empty() && model->variant(options.variant) == nullptr) {
            for (const auto& variant : model->variants)
                other_variants.insert(variant.name() + " on " + device);
            continue;
        }
        const auto prediction = model->predict(sizes, options.variant);
        if (!prediction) {
            refused.push_back(&question);
            continue;
        }
        answered_rows.insert(row);
        const auto& [estimate, variant] = *prediction;
        predictions.push_back(query.provenance_of(*variant, sizes));
        predictions.back()["sizes"] = sizes_json(model->codelet(), sizes);
        predictions.back().update(estimate_json(estimate));
        predictions.back().update(energy_json(prediction->energy()));
        table.add({model->codelet().describe(sizes), device_label(variant->pool.record()), variant->name(),
                   format_time(estimate.time_us), format_time(estimate.low_us), format_time(estimate.high_us),
                   std::string(name_of(estimate.basis)), energy_text(prediction->energy()),
                   describe(variant->pool.record().tuning.at(sizes))});
    }
    std::set<std::pair<const DeviceModel*, bool>>
        said;  // once each, since a file may ask for a million sizes
    for (const auto* question : refused) {
        const bool has_other_answer = options.devices.empty() && answered_rows.contains(question->row);
        if (said.emplace(question->model, has_other_answer).second)
            query.add_refusal(*question, options.variant, has_other_answer);
    }
    if (predictions.empty() && refused.empty() && !other_variants.empty()) {
        query.add_gap({query.codelet()}, "",
                      fmt::format("no model of the variant '{}', only of {}", options.variant,
                                  join({other_variants.begin(), other_variants.end()}, ", ")));
    }
    if (!common.json) table.print();
    return finish_with_gaps(common, query.gaps(),
                            {{"codelet", query.codelet()},
                             {"clock", options.clock},
                             {"cache", options.cache},
                             {"predictions", std::move(predictions)}});
}

}  // namespace perfcal
