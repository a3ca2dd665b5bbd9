#pragma once

#include <string>
#include <vector>

namespace perfcal {

/// Does what the words say, of which the first is the program's name, and returns the exit status.
int run_command_line(const std::vector<std::string>& words);

}  // namespace perfcal
