#pragma once

#include "db/invocation.h"
#include "formats/starpu/model_file.h"

namespace perfcal::starpu {

/// This machine's, as StarPU has it by default: without its domain.
std::string short_host_name();

/// What StarPU itself has recorded of a symbol.
struct SymbolHistory {
    struct Entry {
        Arch arch;
        uint32_t footprint = 0;
        int64_t size = 0;
        double mean_us = 0;
        int64_t samples = 0;  ///< may be 0
    };

    std::vector<Entry> entries;
    std::set<Arch> devices;          ///< each by its first implementation, with entries or not
    bool has_other_workers = false;  ///< such as several cores together
    bool is_multiple_regression = false;
    size_t exported = 0;  ///< how many entries are perfcal's, and so not among those above

    bool is_empty() const { return devices.empty() && !has_other_workers; }
};

/// One host's files in StarPU's folder of models. What is replaced is first copied to a new folder under
/// backup/. The methods throw `Error`.
class ModelFolder {
public:
    struct RevisedFile {
        std::string name;
        std::string text;
        std::string exported;  ///< lists the entries that hold predictions
    };

    /// What becomes of an entry that StarPU has calibrated, and perfcal predicts.
    enum class Calibrated { replaced, kept };

    /// Either may be empty, for StarPU's default.
    ModelFolder(const std::filesystem::path& own_root, const std::string& own_host,
                const Invocation& invocation);

    // These are paths under the root.
    std::filesystem::path file_of(const std::string& symbol) const;
    std::string bus_stem() const { return "bus/" + host; }

    /// The text of each bus file, by its ending.
    Properties read_bus() const;

    /// By symbol.
    std::map<std::string, SymbolHistory> read_history() const;

    /// Those that have model files here.
    std::set<std::string> hosts() const;

    /// The codelet files that have something to gain or to lose. Nothing is written yet.
    std::vector<RevisedFile> revised(const std::map<std::string, Revisions>& by_symbol,
                                     Calibrated calibrated = Calibrated::replaced) const;

    void write(const RevisedFile& file);
    void write(const std::filesystem::path& name, const std::string& text);

    const std::filesystem::path root;
    const std::string host;
    std::vector<std::string> written;
    std::filesystem::path backup;  ///< empty until something is replaced

private:
    void back_up(const std::filesystem::path& name);

    const Invocation& invocation_;
};

}  // namespace perfcal::starpu
