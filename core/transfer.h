#pragma once

#include <string>
#include <vector>

#include "core/codelet_info.h"
#include "core/device_info.h"

namespace perfcal {

/// Each kind is stored and served as a codelet of that name, with one size, `bytes`.
enum class TransferKind { h2d_pinned, d2h_pinned, h2d_pageable, d2h_pageable, duplex, d2d, peer };
constexpr auto names(TransferKind /*tag*/) {
    return std::array{"h2d_pinned", "d2h_pinned", "h2d_pageable", "d2h_pageable", "duplex", "d2d", "peer"};
}

/// Names every kind at once on the command line.
inline constexpr std::string_view all_transfers = "transfers";

/// One way that bytes move to, from or within a device: a variant of its kind's codelet.
struct TransferPath {
    TransferKind kind = TransferKind::d2d;
    std::string variant;  ///< "numa0", "local" or the id of the destination device
    int numa_node = 0;    ///< where the host's side lies
    int peer = 0;         ///< the destination's ordinal
};

/// Whether the name is a kind's or `all_transfers`, and so not free for a codelet.
bool is_transfer_name(std::string_view name);

/// Whether the codelet is a copy that leaves the device, whose times move far more than a kernel's.
bool is_link(std::string_view codelet);

CodeletInfo transfer_info(TransferKind kind);

/// Every path of one kind that the device has.
std::vector<TransferPath> transfer_paths(TransferKind kind, const DeviceInfo& device,
                                         const Inventory& inventory);

}  // namespace perfcal
