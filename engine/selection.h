#pragma once

#include <deque>
#include <set>

#include "db/invocation.h"
#include "engine/pins.h"
#include "engine/request.h"
#include "engine/series.h"
#include "serve/query/lookup.h"

namespace perfcal::engine {

enum class Purpose {
    models,         ///< codelets bring along their links, and probes are refused
    qualification,  ///< probes are among the defaults
    repeat,         ///< there are no defaults, and a library may be missing
};

/// Reads the manifest that `word` stands for. A stored Python function has none, and the `Error` names it.
Codelet read_codelet_for(const std::string& word, const std::filesystem::path& manifest);

/// What a command that measures asks for.
class Selection {
public:
    /// Reads and checks every manifest. Throws `Error` on bad input.
    Selection(Request request, Purpose purpose, const Invocation& invocation, bool is_for_shard);

    /// The back ends to start; empty for all.
    const std::set<std::string>& backends() const { return backends_; }

    /// Every series to measure, device by device. They point into this object and the inventory.
    std::deque<Series> series(const Inventory& inventory) const;

    /// The devices that were asked for and are absent, each with the reason.
    std::vector<Unavailable> absent_devices(const Inventory& inventory) const;

private:
    void add_word(const std::string& word, const CodeletFinder& finder);
    void add_codelet(Codelet codelet, const std::map<std::string, std::string>& built_ins);
    void add_variants(const Codelet& codelet, const DeviceInfo& device, std::deque<Series>& all) const;
    void add_probe(ProbeKind kind, const DeviceInfo& device, std::deque<Series>& all) const;
    void add_implied_links(const DeviceInfo& device, const Inventory& inventory,
                           std::deque<Series>& all) const;

    const Request request_;
    const Invocation& invocation_;
    Purpose purpose_;
    Pins pins_;
    std::set<std::string> backends_;
    std::deque<Codelet> codelets_;
    std::set<TransferKind> transfers_;
    std::set<ProbeKind> probes_;
    std::optional<Codelet> probes_kernel_;
    std::vector<SeriesResults> stored_links_;
    std::vector<SeriesRecord> tuned_;
};

}  // namespace perfcal::engine
