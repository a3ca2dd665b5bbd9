#pragma once

#include <functional>

#include "cli/commands/commands.h"

namespace perfcal {

/// ".txt, .json or .xml"
std::string endings_of(const Delivery& delivery);

/// Throws `Error` for options that cannot be met. Call it before anything is measured.
void check_delivery(const CommonOptions& common, const Delivery& delivery);

/// Writes the files that were asked for, and prints the result.
void deliver(const CommonOptions& common, const Delivery& delivery,
             const std::function<std::string(OutputFormat)>& render);

}  // namespace perfcal
