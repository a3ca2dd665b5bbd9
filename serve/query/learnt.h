#pragma once

// Codelets that `learn` has made of an application's symbols.

#include "serve/catalogue.h"
#include "spec/application.h"

namespace perfcal {

/// This machine's processor and GPUs, which its like share.
std::string kind_of_machine();

/// What marks a codelet as one of them. `machine` is that, or else says whose times they are.
std::string learnt_description(const std::string& symbol, const std::string& machine);

/// By tile: the application, with what this kind of machine has learnt of its symbol in place of each task's
/// own codelet. It has only the tiles at which all tasks have one.
std::map<int64_t, Application> with_learnt_codelets(const Application& application,
                                                    const std::vector<int64_t>& tiles,
                                                    const Catalogue& catalogue);

}  // namespace perfcal
