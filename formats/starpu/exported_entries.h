#pragma once

// Which entries of a model file hold perfcal's predictions. When StarPU rewrites the file, or adds samples to
// them, they look like its own. So an export lists them in a file beside it.

#include <filesystem>

#include "formats/starpu/model_file.h"

namespace perfcal::starpu {

/// Under StarPU's folder. Each list has the name of its model file.
inline const std::filesystem::path lists_folder = "perfcal/exported";

using EntryKey = std::pair<Arch, uint32_t>;  ///< with the footprint
using ExportedEntries = std::set<EntryKey>;

/// Those that have an `Arch`.
std::map<EntryKey, Implementation::Line> lines_of(const ModelFile& file);

/// `list` is the text that `list_of_exported` last gave for the file, or empty.
ExportedEntries exported_entries(const ModelFile& file, const std::string& list);

/// Of a file that has just been revised.
std::string list_of_exported(const ModelFile& file, const ExportedEntries& earlier);

}  // namespace perfcal::starpu
