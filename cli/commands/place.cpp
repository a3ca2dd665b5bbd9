#include <algorithm>

#include "cli/query.h"
#include "cli/terminal/table.h"
#include "core/backend.h"
#include "core/json.h"
#include "core/text.h"
#include "core/units.h"
#include "sched/placement.h"

namespace perfcal {

ExitStatus run_place(const CommonOptions& common, const QueryOptions& options) {
    const Links& links = options.pageable ? pageable_links : pinned_links;
    Query query(common, options, {.cache = options.cache, .prefer_loaded = true}, links.names());
    std::vector<Candidate> candidates;
    for (const auto& [model, sizes] : query.questions()) {
        if (const auto candidate = consider(query.snapshot(), *model, sizes, links)) {
            candidates.push_back(*candidate);
            if (model->is_imported() && model->codelet().buffers.empty() &&
                model->device().backend != host_backend) {
                warn(
                    fmt::format("{} on {} was imported and its buffers are unknown, so no copies are counted",
                                query.codelet(), model->device().id));
            }
        } else {
            query.add_gap(join(links.names(), " "), model->device().id,
                          "no model, so the device is left out");
        }
    }
    std::ranges::stable_sort(candidates, {}, &Candidate::finish_us);

    Json rows = Json::array();
    Table table({"device", "variant", ">transfer", ">compute", ">finish", "basis"});
    for (const auto& candidate : candidates) {
        const auto& [estimate, variant] = candidate.compute;
        rows.push_back(query.vouch_for(*variant, candidate.sizes));
        rows.back().update({{"transfer_us", candidate.transfer_us},
                            {"compute_us", estimate.time_us},
                            {"finish_us", candidate.finish_us()},
                            {"basis", estimate.basis}});
        table.add({device_label(variant->pool.record()), variant->name(),
                   candidate.transfer_us > 0 ? format_time(candidate.transfer_us) : "-",
                   format_time(estimate.time_us), format_time(candidate.finish_us()),
                   std::string(name_of(estimate.basis))});
    }
    if (!common.json && !candidates.empty()) {
        print_line(fmt::format("{} finishes first, with the data starting and ending in {} host memory.\n",
                               candidates[0].model->device().id, options.pageable ? "pageable" : "pinned"));
        table.print();
    }
    return query.finish({{"codelet", query.codelet()},
                         {"device", rows.empty() ? Json() : rows[0]["device"]},
                         {"candidates", rows}});
}

}  // namespace perfcal
