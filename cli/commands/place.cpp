#include <algorithm>
#include <numeric>

#include "cli/query.h"
#include "cli/results/results.h"
#include "cli/terminal/table.h"
#include "core/codelet_info.h"
#include "core/json.h"
#include "core/text.h"
#include "core/units.h"
#include "sched/placement/crossovers.h"
#include "sched/placement/queues.h"

namespace perfcal {
namespace {

/// "cuda0=5ms"
std::pair<std::string, double> parse_queue(const std::string& word) {
    const size_t equals = word.find('=');
    if (equals == std::string::npos) throw Error("--queue takes a device and a time, such as cuda0=5ms");
    return {lower_case(trim(word.substr(0, equals))), 1e6 * parse_delay(word.substr(equals + 1))};
}

/// The devices that could run a codelet, each with one worker, and the situation that the flags describe.
class PlacementState {
public:
    PlacementState(Query& query, const PlaceOptions& options, const Links& links)
        : options_(options),
          platform_(make_platform(query.snapshot(), links)),
          queues_(platform_, workers()) {
        for (const auto& word : options.queues) {
            const auto [device, time_us] = parse_queue(word);
            queues_.add({.worker = place_of(device), .compute_us = time_us}, {}, 0);
        }
        if (!options.data_on.empty()) valid_on_ = only(platform_.devices()[place_of(options.data_on)].memory);
    }

    bool is_linked(const DeviceModel& model) const {
        return model.codelet().buffers.empty() || platform_.is_linked(place_of(model.device().id), model);
    }

    Candidate consider(const DeviceModel& model, const Sizes& sizes, double compute_us) {
        std::vector<perfcal_buffer> buffers;
        for (const auto& [bytes, access] :
             buffers_.try_emplace(&model, model.codelet()).first->second.at(sizes)) {
            buffers.push_back({bytes, valid_on_,
                               (is_input(access) ? PERFCAL_READ : 0) |
                                   (is_output(access) ? PERFCAL_WRITE : 0) |
                                   (options_.results_stay ? 0 : PERFCAL_RETURN)});
        }
        return queues_.consider(place_of(model.device().id), compute_us, buffers, 0);
    }

private:
    static Platform make_platform(const Snapshot& snapshot, const Links& links) {
        std::vector<DeviceIdentity> devices;
        for (const auto& model : snapshot.models()) {
            const auto known = std::ranges::find(devices, model.device().id, &DeviceIdentity::id);
            if (known == devices.end()) {
                devices.push_back(model.device());
            } else if (!model.is_imported()) {
                *known = model.device();
            }
        }
        return {devices, std::bind_front(&Snapshot::find, &snapshot), links};
    }

    std::vector<size_t> workers() const {
        std::vector<size_t> places(platform_.devices().size());
        std::iota(places.begin(), places.end(), 0);
        return places;
    }

    size_t place_of(const std::string& id) const {
        std::vector<std::string> ids;
        for (const auto& device : platform_.devices()) {
            if (device.identity.id == id) return ids.size();
            ids.push_back(device.identity.id);
        }
        throw Error("'{}' has no model of this codelet or of a link; {}", id, suggest(id, ids));
    }

    const PlaceOptions& options_;
    Platform platform_;
    Queues queues_;
    std::map<const DeviceModel*, TaskBuffers> buffers_;
    MemorySet valid_on_ = only(host_memory);
};

struct Placement {
    const DeviceModel* model = nullptr;
    Sizes sizes;
    Candidate candidate;
    Prediction prediction;
};

double cost_of(const Placement& placement, Objective objective) {
    return objective == Objective::time ? placement.candidate.finish_us
                                        : placement.prediction.energy().value().joules;
}

/// The best comes first.
std::vector<Placement> gather_placements(Query& query, PlacementState& state, const PlaceOptions& options,
                                         const Links& links) {
    std::vector<Placement> placements;
    std::vector<const Query::Question*> refused;
    for (const auto& question : query.questions()) {
        const auto& [model, sizes, row] = question;
        const auto prediction = model->predict(sizes);
        if (!prediction) {
            refused.push_back(&question);
            continue;
        }
        const bool is_linked = state.is_linked(*model);
        const Candidate candidate =
            is_linked ? state.consider(*model, sizes, prediction->estimate.time_us) : Candidate{};
        if (candidate.finish_us == never) {
            query.add_gap(links.names(), is_linked ? options.data_on : model->device().id,
                          is_linked ? "no model, so the data cannot be copied from there"
                                    : "no model, so the device is left out");
            continue;
        }
        if (options.objective == Objective::energy && !prediction->energy()) {
            query.add_energy_gap(model->device().id);
            continue;
        }
        placements.push_back({model, sizes, candidate, *prediction});
        warn_if_copies_are_unknown(*model, query.common());
    }
    for (const auto* question : refused) query.add_refusal(*question, "", !placements.empty());
    std::ranges::stable_sort(
        placements, {}, [&](const Placement& placement) { return cost_of(placement, options.objective); });
    return placements;
}

/// Over the sizes that any of the devices was measured at.
std::vector<FastestRange> fastest_ranges_of(const std::vector<Placement>& placements, PlacementState& state,
                                            Objective objective) {
    if (placements.size() < 2) return {};
    const std::vector<std::string> names = placements[0].model->codelet().size_names();
    Box box;
    for (const auto& placement : placements) {
        if (placement.model->codelet().size_names() != names) continue;
        for (const auto& variant : placement.model->variants) {
            box.include(variant.table.range.box.low);
            box.include(variant.table.range.box.high);
        }
    }
    return find_fastest_ranges(scale_through(placements[0].sizes, box), [&](const Sizes& sizes) {
        std::vector<double> costs;
        for (const auto& placement : placements) {
            const Sizes own = placement.model->codelet().in_order(names, sizes).value();
            const auto there = placement.model->predict(own);
            const bool has_cost = there && (objective == Objective::time || there->energy());
            costs.push_back(
                has_cost ? cost_of({placement.model, own,
                                    state.consider(*placement.model, own, there->estimate.time_us), *there},
                                   objective)
                         : never);
        }
        return costs;
    });
}

std::string verdict(const std::vector<Placement>& placements, Objective objective) {
    const Placement& best = placements[0];
    const std::string& winner = best.model->device().id;
    if (placements.size() == 1) return winner + " is the only candidate.";
    if (objective == Objective::energy) {
        return fmt::format(
            "{} computes it with the least energy, {:.0f}% of what {} needs. Copies' energy is not counted.",
            winner, 100 * cost_of(best, objective) / cost_of(placements[1], objective),
            placements[1].model->device().id);
    }
    const Placement& quickest = *std::ranges::min_element(
        placements, {}, [](const Placement& each) { return each.candidate.compute_us; });
    std::string text = fmt::format("{} finishes first, {} before {}.", winner,
                                   format_time(placements[1].candidate.finish_us - best.candidate.finish_us),
                                   placements[1].model->device().id);
    if (&quickest == &best) return text;
    return fmt::format("{} {} computes faster, but loses more to its {}.", text, quickest.model->device().id,
                       quickest.candidate.wait_us > quickest.candidate.transfer_us ? "queue" : "copies");
}

std::string time_or_dash(double time_us) {
    return time_us > 0 ? format_time(time_us) : "-";
}

}  // namespace

ExitStatus run_place(const CommonOptions& common, const QueryOptions& asked, const PlaceOptions& options) {
    const Links& links = asked.pageable ? pageable_links : pinned_links;
    std::vector<std::string> link_names = links.names();
    link_names.emplace_back(name_of(TransferKind::peer));
    Query query(common, asked, {.cache = asked.cache, .prefer_loaded = true}, link_names);
    PlacementState state(query, options, links);
    const std::vector<Placement> placements = gather_placements(query, state, options, links);

    Json rows = Json::array();
    Table table({"device", "variant", ">queue", ">transfer", ">compute", ">finish", "basis", ">"});
    for (const auto& [model, sizes, candidate, prediction] : placements) {
        const auto [estimate, variant] = prediction;
        const auto energy = prediction.energy();
        rows.push_back(query.provenance_of(*variant, sizes));
        rows.back().update({{"sizes", sizes_json(model->codelet(), sizes)},
                            {"queue_us", candidate.wait_us},
                            {"transfer_us", candidate.transfer_us},
                            {"compute_us", candidate.compute_us},
                            {"finish_us", candidate.finish_us},
                            {"basis", estimate.basis}});
        rows.back().update(energy_json(energy));
        table.add({device_label(variant->pool.record()), variant->name(), time_or_dash(candidate.wait_us),
                   time_or_dash(candidate.transfer_us), format_time(candidate.compute_us),
                   format_time(candidate.finish_us), std::string(name_of(estimate.basis)),
                   energy_text(energy)});
    }
    Json ranges = Json::array();
    Table range_table({"from", options.objective == Objective::time ? "first to finish" : "least energy"});
    for (const auto& [from, place] : fastest_ranges_of(placements, state, options.objective)) {
        const CodeletInfo& codelet = placements[0].model->codelet();
        const std::string& device = placements[place].model->device().id;
        ranges.push_back({{"from_sizes", sizes_json(codelet, from)}, {"device", device}});
        range_table.add({codelet.describe(from), device});
    }
    if (!common.json && !placements.empty()) {
        const std::string host = fmt::format("{} host memory", asked.pageable ? "pageable" : "pinned");
        print_line(verdict(placements, options.objective));
        print_line(fmt::format("The data starts in {}, and the results {}.\n",
                               options.data_on.empty() ? host : options.data_on + "'s memory",
                               options.results_stay ? "stay where they are made" : "go to the host"));
        table.print();
        if (!ranges.empty()) print_line();
        range_table.print();
    }
    return finish_with_gaps(common, query.gaps(),
                            {{"codelet", query.codelet()},
                             {"cache", asked.cache},
                             {"device", rows.empty() ? Json() : rows[0]["device"]},
                             {"candidates", rows},
                             {"ranges", ranges}});
}

}  // namespace perfcal
