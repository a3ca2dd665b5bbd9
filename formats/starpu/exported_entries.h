#pragma once

// Which entries of a model file hold perfcal's predictions. When StarPU rewrites the file, or adds samples to
// them, they look like its own. So an export lists them in a file beside it.

#include <filesystem>

#include "formats/starpu/model_file.h"

namespace perfcal::starpu {

/// Under StarPU's folder. Each list has the name of its model file.
inline const std::filesystem::path lists_folder = "perfcal/exported";

using ExportedEntries = std::set<EntryKey>;

/// Those that have an `Arch`.
std::map<EntryKey, Implementation::Line> lines_of(const ModelFile& file);

/// `list` is the text that `list_of_exported` last gave for the file, or empty.
ExportedEntries exported_entries(const ModelFile& file, const std::string& list);

/// Those that may be predictions of release 1.0.0, which kept no list: they were there before the file had
/// one, and still have exactly the samples that an export gives. StarPU's own may have as many.
std::set<EntryKey> unattributed_entries(const ModelFile& file, const std::optional<std::string>& list);

/// Of a file that has just been revised.
std::string list_of_exported(const ModelFile& file, const ExportedEntries& earlier,
                             const std::set<EntryKey>& unattributed = {});

}  // namespace perfcal::starpu
