#pragma once

#include <set>

#include "core/transfer.h"
#include "db/database.h"

namespace perfcal {

/// Finds the codelet that a command-line word means: a manifest's path, a built-in, a transfer, a probe, a
/// codelet that has been measured or imported, or a folder that `perfcal new` wrote.
class CodeletFinder {
public:
    explicit CodeletFinder(Database& database);

    /// These throw `Error`, with the nearest name, for a word that means nothing.
    std::filesystem::path manifest_of(const std::string& word) const;
    std::string name_of(const std::string& word) const;

    /// The same, but `transfers` and `probes` stand for all of theirs.
    std::set<std::string> names_of(const std::string& word) const;

    /// A word that leads to a manifest of the user's means that manifest, and no other of its name. This
    /// drops the series of those others. One of the same sources elsewhere stays, and is judged by this
    /// manifest's files.
    void keep_meant(const std::string& word, std::vector<SeriesResults>& all) const;

    /// Whether all its times were imported or learnt, so that it cannot be calibrated.
    bool is_imported(const std::string& name) const {
        return imported_.contains(name) && !measured_.contains(name);
    }

    const std::map<std::string, std::string>& built_ins() const { return built_ins_; }

    /// Names and manifests of the user's own codelets that have been measured.
    const std::map<std::string, std::string>& measured() const { return measured_; }

private:
    bool is_name(const std::string& word) const;

    std::map<std::string, std::string> built_ins_;
    std::map<std::string, std::string> measured_;
    std::set<std::string> imported_;
};

/// The stored series of the codelet, or with no word of all, on the devices asked for. Throws `Error` for a
/// word that means nothing.
std::vector<SeriesResults> read_asked_series(Database& database, const std::string& codelet,
                                             const std::vector<std::string>& devices);

/// Whether `--device word` means this device.
bool means_device(const std::string& word, const DeviceIdentity& device);

/// Whether the device is among those asked for; none asked for means all.
bool is_wanted(const std::vector<std::string>& words, const DeviceIdentity& device);

/// The same of a device that is known only by its id.
inline bool is_wanted_id(const std::vector<std::string>& words, const std::string& id) {
    return is_wanted(words, DeviceIdentity{id, std::string(backend_of_id(id))});
}

/// Throws `Error` for a `--device` word that can mean no device, present or stored.
void check_device_words(const std::vector<std::string>& words, Database& database);

/// The back end that a `--device` word belongs to. Throws `Error` if it cannot be any device's.
std::string backend_of(const std::string& word);

}  // namespace perfcal
