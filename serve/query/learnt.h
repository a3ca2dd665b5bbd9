#pragma once

// Codelets that `learn` has made of an application's symbols.

#include "serve/catalogue.h"
#include "spec/application.h"

namespace perfcal {

/// This machine's processor and GPUs, which its like share.
std::string kind_of_machine();

/// What marks a codelet as one of them. `machine` is that, or else says whose times they are.
std::string learnt_description(const std::string& symbol, const std::string& machine);

/// The application at one tile, with what this kind of machine has learnt of its symbol in place of each
/// task's own. Nothing unless all have one.
std::optional<Application> with_learnt_codelets(Application application, int64_t tile,
                                                const Catalogue& catalogue);

}  // namespace perfcal
