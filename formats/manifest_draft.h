#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace perfcal {

struct DraftRequest {
    std::string name;
    std::filesystem::path source;
    std::string entry;                 ///< may be empty
    std::vector<std::string> options;  ///< as typed
};

/// A manifest with all that a kernel's source tells.
struct ManifestDraft {
    std::string text;
    std::vector<std::string> unknown;  ///< what it has a "?" for
    std::vector<std::string> guessed;
};

/// For a manifest in `folder`. Throws `Error`.
ManifestDraft draft_manifest(const DraftRequest& request, const std::filesystem::path& folder);

}  // namespace perfcal
