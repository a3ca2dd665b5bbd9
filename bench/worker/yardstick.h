#pragma once

namespace perfcal {

/// Microseconds for a fixed loop that no driver or compiler upgrade touches. It changes with the core's
/// clock, and with what another tenant runs on the same core, which a virtual machine cannot see otherwise.
double time_yardstick();

}  // namespace perfcal
