#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace perfcal::starpu {

/// StarPU's numbers for them.
enum class WorkerType { cpu = 0, cuda = 1, opencl = 2 };

/// One implementation on one device, or on any one core.
struct Arch {
    WorkerType type = WorkerType::cpu;
    int index = 0;
    size_t implementation = 0;

    /// perfcal's, such as "cuda0".
    std::string device_id() const;

    bool operator==(const Arch&) const = default;
    bool operator<(const Arch& other) const {
        return std::tie(type, index, implementation) <
               std::tie(other.type, other.index, other.implementation);
    }
};

using EntryKey = std::pair<Arch, uint32_t>;  ///< with the footprint

/// The least that StarPU trusts, and so what an exported entry has: more would slow its own learning.
inline constexpr int trusted_samples = 10;

struct Entry {
    int64_t size = 0;  ///< in bytes, unless the application has a `size_base`
    double flops = 0;
    double mean_us = 0;
    double deviation_us = 0;
};

/// What is predicted of one implementation on one device. The power law follows from the entries.
struct Predictions {
    std::map<uint32_t, Entry> entries;                ///< by footprint
    std::array<double, 3> offset_law{NAN, NAN, NAN};  ///< a, b and c of a * size^b + c
    std::vector<double> coefficients;                 ///< of a multiple regression, the constant first
    std::set<uint32_t>
        unwritten;  ///< footprints that count for the laws, while the file keeps its own entries
};

/// All that StarPU knows of one implementation on one device, as the lines of its file. What is kept of a
/// file is then kept to the digit.
struct Implementation {
    /// Whatever the predictions lack stays as it is.
    void update(const Predictions& predictions);

    /// Removes the chosen entries, and with them the regressions, which were fitted to them. Gives how many.
    size_t withdraw(const std::function<bool(uint32_t footprint)>& is_chosen);

    bool operator==(const Implementation&) const = default;

    struct Line {
        std::string text;
        int64_t samples = 0;
        int64_t size = 0;
        double mean_us = 0;

        static Line of(uint32_t footprint, const Entry& entry, int64_t samples);

        /// Whether it stands as an export wrote it. StarPU writes fewer digits.
        bool is_as_exported() const;

        bool operator==(const Line&) const = default;
    };

    std::map<uint32_t, Line> entries;  ///< by footprint
    std::string power_law = "0 0 0 0 nan nan 0 0 0";
    std::string offset_law = "nan nan nan";
    std::string coefficients = "0";
};

/// The devices that run a task together, which are normally one.
struct Combination {
    struct Device {
        int64_t type = 0;
        int64_t index = 0;
        int64_t cores = 1;

        bool operator==(const Device&) const = default;
    };

    /// Nothing unless it is one core, or one device of a type that perfcal knows.
    std::optional<Arch> arch(size_t implementation) const;

    bool operator==(const Combination&) const = default;

    std::vector<Device> devices;
    std::vector<Implementation> implementations;  ///< in the order of the application's
};

using ModelFile = std::vector<Combination>;

/// The format of StarPU 1.3 and later, and the name of its folder.
inline constexpr int format_version = 45;

/// A file that is to be written again must have nothing that StarPU's own reader aborts on. One that is only
/// imported needs no more than its layout, and each entry's footprint, size, mean and count.
enum class Strictness { strict, lenient };

struct ParsedModel {
    ModelFile file;

    // StarPU leaves these out too.
    size_t repeated_entries = 0;    ///< a later one has the same footprint
    size_t undeclared_entries = 0;  ///< past the last that the file's counts call for
};

/// Of format 44 or 45; a blank text is an empty file. Throws `Error`, which starts with the name and the
/// line, and gives no remedy.
ParsedModel parse_model(const std::string& name, std::string_view text, Strictness strictness);

inline ModelFile parse_model(const std::string& name, std::string_view text) {
    return parse_model(name, text, Strictness::strict).file;
}

/// By a file's first few kilobytes.
bool is_model_text(std::string_view start);

std::string model_text(const ModelFile& file);

/// What an export has to say of one implementation on one device.
struct Revision {
    Predictions predictions;

    /// Where an earlier export's entries no longer hold: at these footprints, or at all.
    std::set<uint32_t> refused;
    bool is_all_refused = false;
};

/// By type of worker and index of device, in the order of the application's implementations.
using Revisions = std::map<std::pair<WorkerType, int>, std::vector<Revision>>;

struct EntryCounts {
    size_t added = 0;
    size_t withdrawn = 0;
};

/// A refused entry goes only if it is among the `withdrawable`. All else in the file stays.
EntryCounts revise(ModelFile& file, const Revisions& revisions, const std::set<EntryKey>& withdrawable);

}  // namespace perfcal::starpu
