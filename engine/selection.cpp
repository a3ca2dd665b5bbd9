#include "engine/selection.h"

#include <algorithm>

#include "core/backend.h"
#include "core/error.h"
#include "core/text.h"
#include "engine/smaller_configuration.h"
#include "host/installation.h"
#include "host/machine.h"
#include "sched/placement/platform.h"
#include "spec/manifest.h"

namespace perfcal::engine {
namespace {

void add_paths(TransferKind kind, const DeviceInfo& device, const Inventory& inventory,
               std::deque<Series>& all) {
    for (const auto& path : transfer_paths(kind, device, inventory)) {
        Series& series = all.emplace_back(Series{.device = &device, .path = path});
        series.results.record = {
            .codelet = transfer_info(kind), .device = device.identity, .variant = path.variant};
    }
}

/// The last of the same sources on the same hardware; one on the same stack if there is one. Null if none.
const SeriesRecord* newest_like(const SeriesRecord& record, const std::vector<SeriesRecord>& all) {
    const SeriesRecord* found = nullptr;
    for (const auto& each : all) {
        if (each.variant == record.variant && each.codelet.source_hash == record.codelet.source_hash &&
            has_same_sources(each, record) && each.device.id == record.device.id &&
            each.device.hardware == record.device.hardware &&
            (found == nullptr || has_same_stack(each, record) || !has_same_stack(*found, record))) {
            found = &each;
        }
    }
    return found;
}

/// In the order in which they are asked for the expected outputs.
std::vector<const Variant*> possible_oracles(const Codelet& codelet) {
    std::vector<const Variant*> all;
    if (codelet.reference || has_all_expected(codelet)) return all;
    if (codelet.reference_variant) all.push_back(&*codelet.reference_variant);
    for (const auto& variant : codelet.variants) all.push_back(&variant);
    std::erase_if(all, [](const Variant* each) { return !has_its_code(*each); });
    return all;
}

/// They end with the series' own variant. One of its own back end runs on its own device, and another on its
/// card if it can.
std::vector<Oracle> oracles_for(const Series& series, const Inventory& inventory) {
    std::vector<Oracle> all;
    for (const Variant* variant : possible_oracles(*series.codelet)) {
        const DeviceInfo* device = nullptr;
        for (const auto& each : inventory.devices) {
            const bool is_nearer = variant->backend == series.variant->backend
                                       ? &each == series.device
                                       : !runs_on_host(each.identity) &&
                                             each.identity.resource == series.device->identity.resource;
            if (each.identity.backend == variant->backend && (device == nullptr || is_nearer)) device = &each;
        }
        if (device != nullptr && variant->suits(device->identity)) all.push_back({variant, device});
        if (variant == series.variant) break;
    }
    return all;
}

/// A task's workspace is no buffer of the codelet's, but it needs room beside them. Empty if it has none.
std::string room_for_scratch(const Codelet& codelet, const Variant& variant, const Capacity& capacity) {
    std::vector<std::string> terms;
    for (const auto& buffer : codelet.info.buffers) terms.push_back(buffer.bytes);
    for (const size_t place : variant.taken) {
        if (codelet.parameters[place].access == Access::scratch)
            terms.push_back(bytes_text(codelet.parameters[place]));
    }
    if (terms.size() == codelet.info.buffers.size() || capacity.total == 0) return "";
    std::vector<std::string> variables = codelet.info.size_names();
    for (const auto& tunable : variant.tunables) variables.push_back(tunable.name);
    try {
        return Expression(fmt::format("{} <= {}", join(terms, " + "), capacity.total), variables,
                          Arithmetic::integer)
            .text();
    } catch (const Error&) {
        return "";  // it goes by another variant's tunable, which is not stored with this one
    }
}

/// Before it runs, so that it finds the model that it had last time. A kernel's own limits show only later.
void fit_groups(Series& series) {
    const int64_t limit = series.device->largest_group;
    if (!series.may_shrink || limit == 0) return;
    const Sizes smallest = series.codelet->info.smallest_sizes();
    if (largest_group_of(series, smallest) > limit) shrink(series, smallest, limit);
}

double largest_buffer(const CodeletInfo& codelet) {
    const Sizes top = codelet.largest_sizes();
    double largest = 0;
    for (const auto& buffer : codelet.buffers) largest = std::max(largest, codelet.bytes_of(buffer, top));
    return largest;
}

}  // namespace

Codelet read_codelet_for(const std::string& word, const std::filesystem::path& manifest) {
    if (is_python_function(manifest) && !std::filesystem::exists(manifest))
        throw Error("'{}' is a Python function, whose code is not kept; measure it from Python again", word);
    return read_manifest(manifest);
}

Selection::Selection(Request request, Purpose purpose, const Invocation& invocation, bool is_for_shard)
    : request_(std::move(request)), invocation_(invocation), purpose_(purpose), pins_(request_.pins) {
    Database database = Database::open_for_reading(invocation.database_path());
    for (const auto& word : request_.devices) backends_.insert(backend_of(word));
    const CodeletFinder finder(database);
    std::vector<std::string> words = request_.codelets;
    if (words.empty() && purpose != Purpose::repeat) {
        for (const auto& [name, manifest] : finder.built_ins()) words.push_back(name);
        words.emplace_back(all_transfers);
        if (purpose == Purpose::qualification) words.emplace_back(all_probes);
    }
    for (const auto& word : words) add_word(word, finder);
    // A variant's oracles may need back ends that were not asked for.
    const std::set<std::string> asked = backends_;
    for (const auto& codelet : codelets_) {
        std::set<std::string> earlier;
        for (const Variant* oracle : possible_oracles(codelet)) {
            if (asked.contains(oracle->backend)) backends_.insert(earlier.begin(), earlier.end());
            earlier.insert(oracle->backend);
        }
    }
    if (!probes_.empty())
        probes_kernel_ = read_manifest(private_folder() / "kernels" / "probes" / "touch.toml");
    std::vector<CodeletInfo> chosen;
    for (const auto& codelet : codelets_) chosen.push_back(codelet.info);
    for (const TransferKind kind : transfers_) chosen.push_back(transfer_info(kind));
    for (const ProbeKind kind : probes_) chosen.push_back(probe_info(kind));
    pins_.require_use(chosen);
    for (const auto& codelet : codelets_) {
        if (!request_.uses_defaults)
            std::ranges::move(database.read_tuned(codelet.info.name), std::back_inserter(tuned_));
    }
    if (!request_.force && !is_for_shard && purpose == Purpose::models)
        stored_links_ = database.read_series(pinned_links.names());
}

void Selection::add_word(const std::string& word, const CodeletFinder& finder) {
    if (is_transfer_name(word)) {
        for (const auto& name : finder.names_of(word))
            transfers_.insert(from_name<TransferKind>(name).value());
    } else if (is_probe_name(word)) {
        if (purpose_ == Purpose::models) throw Error("probes have no models; run `perfcal qualify {}`", word);
        for (const auto& name : finder.names_of(word)) probes_.insert(from_name<ProbeKind>(name).value());
    } else {
        add_codelet(read_codelet_for(word, finder.manifest_of(word)), finder.built_ins());
    }
}

void Selection::add_codelet(Codelet codelet, const std::map<std::string, std::string>& built_ins) {
    const std::string path = codelet.manifest.string();
    for (const auto& other : codelets_) {
        if (other.manifest == codelet.manifest) return;
        if (other.info.name == codelet.info.name) {
            throw Error("{} and {} are both named '{}'; rename one", other.manifest.string(), path,
                        codelet.info.name);
        }
    }
    const auto same = built_ins.find(codelet.info.name);
    if (purpose_ == Purpose::models && same != built_ins.end() &&
        !std::filesystem::equivalent(same->second, codelet.manifest)) {
        const bool is_python = is_python_function(codelet.manifest);
        invocation_.warn(fmt::format(
            "{} has the name of the built-in '{}', and its models will be served in place of that one's{}",
            is_python ? "the function " + same->first : path, same->first,
            is_python ? "; give it another with `name=`" : ""));
    }
    codelets_.push_back(std::move(codelet));
}

std::deque<Series> Selection::series(const Inventory& inventory) const {
    std::deque<Series> all;
    for (const auto& device : inventory.devices) {
        if (!is_wanted(request_.devices, device.identity)) continue;
        for (const auto& codelet : codelets_) add_variants(codelet, device, all);
        if (purpose_ == Purpose::models) add_implied_links(device, inventory, all);
        for (const TransferKind kind : transfers_) add_paths(kind, device, inventory, all);
        for (const ProbeKind kind : probes_) add_probe(kind, device, all);
    }
    for (auto& series : all) {
        series.results.host = host_name();
        series.plan.has_cheap_check = series.codelet != nullptr && series.codelet->check;
        series.results.record.constraints.capacity = series.device->capacity;
        if (series.codelet != nullptr) series.oracles = oracles_for(series, inventory);
        if (!series.oracles.empty()) series.results.record.details[held_against] = series.oracles[0].label();
        if (!series.implied_up_to) series.plan.pins = pins_.of(series.record().codelet);
    }
    return all;
}

void Selection::add_variants(const Codelet& codelet, const DeviceInfo& device,
                             std::deque<Series>& all) const {
    for (const auto& variant : codelet.variants) {
        if (variant.backend != device.identity.backend) continue;
        if (purpose_ != Purpose::repeat) require_library(variant);
        SeriesRecord record{codelet.info,
                            codelet.manifest,
                            device.identity,
                            variant.name,
                            Tuning::everywhere(default_configuration(variant)),
                            request_.loaded && device.is_one_core};
        record.sources = sources_of(codelet, variant);
        record.constraints.defaults = default_configuration(variant);
        for (const auto& requirement : variant.require)
            record.constraints.require.push_back(requirement.text());
        if (std::string room = room_for_scratch(codelet, variant, device.capacity); !room.empty())
            record.constraints.require.push_back(std::move(room));
        const SeriesRecord* tuned = newest_like(record, tuned_);
        if (tuned != nullptr) record.tuning = tuned->tuning;
        const bool is_suited = variant.suits(device.identity);
        if (!is_suited)
            record.details[device_lacks] = fmt::format("compute capability {:.1f}", variant.capability);
        all.push_back({.device = &device,
                       .codelet = &codelet,
                       .variant = &variant,
                       .results = {record},
                       .is_excused = !is_suited && (request_.codelets.empty() || purpose_ == Purpose::repeat),
                       .may_shrink = tuned == nullptr});
        fit_groups(all.back());
    }
}

void Selection::add_probe(ProbeKind kind, const DeviceInfo& device, std::deque<Series>& all) const {
    if (device.identity.backend == host_backend) return;
    const size_t first = all.size();
    if (runs_a_kernel(kind)) {
        add_variants(probes_kernel_.value(), device, all);
    } else {
        for (const auto& variant : probe_variants(kind)) {
            all.emplace_back(Series{.device = &device}).results.record = {.device = device.identity,
                                                                          .variant = variant};
        }
    }
    for (size_t i = first; i < all.size(); ++i) {
        all[i].probe = kind;
        all[i].results.record.codelet = probe_info(kind);
        all[i].results.record.manifest.clear();
    }
}

void Selection::add_implied_links(const DeviceInfo& device, const Inventory& inventory,
                                  std::deque<Series>& all) const {
    double needed_bytes = 0;
    for (const auto& series : all) {
        if (series.device == &device) {
            needed_bytes = std::max(needed_bytes, largest_buffer(series.record().codelet));
        }
    }
    if (needed_bytes == 0 || device.identity.backend == host_backend) return;

    const auto stored = served_pools(stored_links_, {.cache = request_.caches.front()});
    for (const TransferKind kind : {pinned_links.to_device, pinned_links.to_host}) {
        const int64_t top = std::min(transfer_info(kind).sizes[0].to,
                                     static_cast<int64_t>(std::min(needed_bytes, largest_exact)));
        // Bandwidth has settled by a quarter of the size, or the size is too small to matter.
        const bool is_current = std::ranges::any_of(stored, [&](const Pool& link) {
            return link.record().codelet.name == name_of(kind) && link.record().device == device.identity &&
                   link.points().all.back().sizes[0] >= top / 4;
        });
        if (is_current || transfers_.contains(kind)) continue;
        const size_t first = all.size();
        add_paths(kind, device, inventory, all);
        for (size_t i = first; i < all.size(); ++i) all[i].implied_up_to = top;
    }
}

std::vector<Unavailable> Selection::absent_devices(const Inventory& inventory) const {
    std::vector<Unavailable> absent;
    for (const auto& word : request_.devices) {
        const auto is_meant = [&](const DeviceInfo& device) { return means_device(word, device.identity); };
        if (std::ranges::any_of(inventory.devices, is_meant)) continue;
        const auto known = std::ranges::find(inventory.unavailable, backend_of(word), &Unavailable::backend);
        absent.push_back(
            known != inventory.unavailable.end()
                ? Unavailable{word, known->reason, known->remedy}
                : Unavailable{word, "there is no such device", "`perfcal devices` lists the ids"});
    }
    return absent;
}

}  // namespace perfcal::engine
