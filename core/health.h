#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/names.h"

namespace perfcal {

/// From best to worst.
enum class CheckStatus { ok, unknown, low, failed };
constexpr auto names(CheckStatus /*tag*/) {
    return std::array{"ok", "unknown", "low", "failed"};
}

/// One measure of one device, beside what it should be.
struct HealthCheck {
    std::string device;
    std::string name;
    std::optional<double> measured;
    std::optional<double> expected;
    std::string unit;
    CheckStatus status = CheckStatus::unknown;
    std::string cause;  ///< the likely one of a finding; else why it is unknown, or a remark
    std::string next_step;

    /// It is unknown because it could not be made just now, and not because the machine never tells.
    bool was_prevented = false;

    bool is_ignored = false;  ///< it has no part in the verdict

    bool is_finding() const { return status >= CheckStatus::low && !is_ignored; }

    std::optional<double> share() const {
        return measured && expected.value_or(0) > 0 ? std::optional(*measured / *expected) : std::nullopt;
    }
};

/// From best to worst.
enum class Health { healthy, incomplete, degraded, faulty };
constexpr auto names(Health /*tag*/) {
    return std::array{"healthy", "incomplete", "degraded", "faulty"};
}

Health health_of(const HealthCheck& check);

/// The worst of theirs. With none, or if their run did not finish, it is `incomplete` at best.
Health health_of(const std::vector<HealthCheck>& checks, bool is_finished);

}  // namespace perfcal
