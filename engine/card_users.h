#pragma once

#include "bench/supervisor/worker.h"

namespace perfcal::engine {

/// Limits how many workers have a context on one card: two, since each takes some of its memory, or one if
/// the card is in exclusive mode. A context ends only with its process.
class CardUsers {
public:
    explicit CardUsers(const Inventory& inventory) : inventory_(inventory) {}

    /// First it stops the workers that have waited the longest, on each card that the request needs.
    void send(const std::shared_ptr<Worker>& worker, const DeviceInfo& device, const CellRequest& request);

private:
    struct User {
        std::weak_ptr<Worker> worker;
        int process = 0;
    };

    std::vector<std::string> cards_for(const DeviceInfo& device, const CellRequest& request) const;
    void make_room(const std::string& card, const Worker& newcomer);

    const Inventory& inventory_;
    std::map<std::string, std::vector<User>> users_;  ///< by resource, the latest last
};

}  // namespace perfcal::engine
