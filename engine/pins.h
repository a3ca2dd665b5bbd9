#pragma once

#include <string>
#include <vector>

#include "core/codelet_info.h"

namespace perfcal::engine {

/// The sizes that `--at` names. "n=960,1440" is two sizes; "m=64,128 n=32 k=32" is every combination; a name
/// that comes again starts another set. One name alone sets all of a codelet's sizes, as for a square tile.
class Pins {
public:
    /// Throws `Error` on bad input. Its errors begin with `prefix`, which says where the words were given.
    explicit Pins(const std::vector<std::string>& words, std::string prefix = "--at: ");

    /// Those that the codelet has the names and the multiples for.
    std::vector<Sizes> of(const CodeletInfo& codelet) const;

    /// Throws `Error` if some size suits none of the codelets.
    void require_use(const std::vector<CodeletInfo>& codelets) const;

private:
    struct Pin {
        std::vector<std::string> names;
        Sizes values;

        std::optional<Sizes> for_codelet(const CodeletInfo& codelet) const;
    };

    void add_combinations(const std::vector<std::pair<std::string, Sizes>>& lists);

    std::string prefix_;
    std::vector<Pin> pins_;
};

}  // namespace perfcal::engine
