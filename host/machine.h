#pragma once

#include <cstdint>
#include <string>

namespace perfcal {

std::string host_name();

/// The operating system's kernel, such as "Linux 6.1.0-28-amd64".
std::string os_kernel();

/// How many hardware threads this process may run on.
int usable_threads();

/// How many cores those threads are on.
int usable_cores();

/// In bytes.
int64_t physical_memory();

/// Bytes that this job can still use: the least of what the machine, its cgroups and its rlimit leave.
int64_t available_memory();

/// The processor time that all but this process and its ended children have had on this job's threads.
double others_cpu_seconds();

}  // namespace perfcal
