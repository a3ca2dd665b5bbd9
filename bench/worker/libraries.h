#pragma once

#include "bench/protocol/messages.h"
#include "bench/worker/debug_info.h"

namespace perfcal {

struct HostEntry {
    void* address = nullptr;
    std::optional<Prototype> prototype;  ///< of code that perfcal compiled
};

/// Loads a library for good. Throws `Fault`.
void* load_library(const std::string& path);

/// One of the entries of a program that has its library. Throws `Fault`.
const HostEntry& load_entry(const Program& program, const std::string& entry);

/// Adds everything that a loaded library depends on, however indirectly.
void add_dependencies(const std::string& library, Loaded& found);

/// The file that holds the code at `address`.
std::string library_at(const void* address);

}  // namespace perfcal
