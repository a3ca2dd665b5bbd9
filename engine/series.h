#pragma once

#include "bench/supervisor/worker.h"
#include "core/probe.h"
#include "core/records.h"
#include "core/transfer.h"
#include "engine/sizes/size_chooser.h"
#include "models/validation.h"

namespace perfcal::engine {

/// The served model of the same code on the same stack.
struct EarlierModel {
    std::vector<SpotCheck> spots;  ///< of one size, in each cache state
    SeriesRecord record;
    std::vector<StoredTime> times;  ///< on the host's clock, in the first cache state
};

/// Why a series is measured, and not only spot-checked.
struct Reason {
    enum class Kind { other, no_model, forced, too_few_sizes };

    std::string text;
    Kind kind = Kind::other;

    bool is_given() const { return !text.empty(); }
};

/// A variant that gives a series' expected outputs, and where it runs for that.
struct Oracle {
    const Variant* variant = nullptr;
    const DeviceInfo* device = nullptr;

    /// "plain on cpu"
    std::string label() const { return variant->name + " on " + device->identity.id; }
};

/// One variant, transfer path or probe on one device, while it is being measured.
struct Series {
    using SizeClass = std::pair<Configuration, Sizes>;

    const DeviceInfo* device = nullptr;
    const Codelet* codelet = nullptr;  ///< this and `variant` are null for a copy
    const Variant* variant = nullptr;
    TransferPath path;
    std::vector<Oracle> oracles;  ///< at each size, the first that can run there; none with a host reference
    std::optional<ProbeKind> probe;

    /// For a link that was not asked for, but that placing the codelets needs: the bytes that it must reach.
    std::optional<int64_t> implied_up_to;

    SeriesResults results;
    Sweep::Plan plan;
    int64_t earlier_cells = 0;  ///< that its models may be fitted to as well
    std::optional<Sweep> sweep;
    std::vector<Cell> cells;                  ///< that a qualification repeats
    const SeriesResults* baseline = nullptr;  ///< what it will be compared with
    bool is_excused = false;  ///< its device is too old for it, and it was not asked for by name
    bool may_shrink =
        false;  ///< its configuration was not chosen, so one that fits the device may replace it
    bool outputs_have_gaps = false;
    bool has_passed = false;           ///< at some size, in this run
    bool is_memorised = false;         ///< at some size, so that fresh data was timed
    int slow_start = 0;                ///< as its last cell showed it
    std::optional<Tuning> built_with;  ///< when its record's build was last described
    std::set<SizeClass> widened;       ///< those that passed with wide integers
    std::optional<EarlierModel> earlier_model;
    const Series* lead = nullptr;  ///< on an identical card, whose model it may share
    int twins = 0;                 ///< how many have it for their lead
    Reason reason;
    std::shared_ptr<Worker> warm_worker;  ///< in which its search has imported and compiled a Python function
    std::string no_power;                 ///< why it could not be read

    const SeriesRecord& record() const { return results.record; }
    bool is_peer_copy() const { return codelet == nullptr && !probe && path.kind == TransferKind::peer; }
    bool is_python() const { return variant != nullptr && variant->program.is_python(); }
    bool is_untried() const { return results.times.empty() && !results.failure; }
    bool is_current() const { return record().role == SeriesRole::spot_check; }

    /// Of those behind its model, the host clock's time at the largest size; null if there is none.
    const StoredTime* top_time(Cache cache) const {
        const StoredTime* top = nullptr;
        for (const auto& time : shown_times()) {
            if (time.clock != Clock::host || time.cache != cache) continue;
            if (top == nullptr || volume(time.sizes) >= volume(top->sizes)) top = &time;
        }
        return top;
    }

    /// Those behind its model, as far as this run has them.
    const std::vector<StoredTime>& shown_times() const {
        return is_current() ? earlier_model.value().times : results.times;
    }
};

inline std::vector<Series*> addresses_of(std::deque<Series>& all) {
    std::vector<Series*> addresses;
    for (auto& series : all) addresses.push_back(&series);
    return addresses;
}

}  // namespace perfcal::engine
