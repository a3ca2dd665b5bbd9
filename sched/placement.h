#pragma once

#include "core/transfer.h"
#include "sched/snapshot.h"

namespace perfcal {

/// The curves that carry a task's data to a device and back.
struct Links {
    TransferKind to_device;
    TransferKind to_host;

    std::vector<std::string> names() const {
        return {std::string(name_of(to_device)), std::string(name_of(to_host))};
    }
};

inline constexpr Links pinned_links{TransferKind::h2d_pinned, TransferKind::d2h_pinned};
inline constexpr Links pageable_links{TransferKind::h2d_pageable, TransferKind::d2h_pageable};

/// One task on one idle device.
struct Candidate {
    const DeviceModel* model = nullptr;
    Sizes sizes;
    Prediction compute;
    double transfer_us = 0;

    double finish_us() const { return transfer_us + compute.estimate.time_us; }
};

/// The task's inputs start on the host and its outputs end there, one copy for each buffer.
/// Nothing if the device's links have no model: an unmeasured link is not a free one.
std::optional<Candidate> consider(const Snapshot& snapshot, const DeviceModel& model, const Sizes& sizes,
                                  const Links& links);

}  // namespace perfcal
