#include "engine/card_users.h"

#include <algorithm>

namespace perfcal::engine {

void CardUsers::send(const std::shared_ptr<Worker>& worker, const DeviceInfo& device,
                     const CellRequest& request) {
    const std::vector<std::string> cards = cards_for(device, request);
    for (const auto& card : cards) make_room(card, *worker);
    worker->send(request);
    for (const auto& card : cards) users_[card].push_back({worker, worker->process_count});
}

std::vector<std::string> CardUsers::cards_for(const DeviceInfo& device, const CellRequest& request) const {
    const auto* transfer = std::get_if<TransferJob>(&request.job);
    const int peer = transfer != nullptr && transfer->path.kind == TransferKind::peer ? transfer->path.peer
                                                                                      : device.ordinal;
    std::vector<std::string> cards;
    for (const auto& each : inventory_.devices) {
        if (each.identity.backend == device.identity.backend && !runs_on_host(each.identity) &&
            (each.ordinal == device.ordinal || each.ordinal == peer))
            cards.push_back(each.identity.resource);
    }
    return cards;
}

/// It leaves the newcomer out of the card's users.
void CardUsers::make_room(const std::string& card, const Worker& newcomer) {
    std::vector<User>& users = users_[card];
    std::erase_if(users, [&](const User& user) {
        const auto worker = user.worker.lock();
        return !worker || worker.get() == &newcomer || worker->state == Worker::State::stopped ||
               worker->process_count != user.process;
    });
    const bool is_exclusive = std::ranges::any_of(inventory_.devices, [&](const DeviceInfo& each) {
        return each.identity.resource == card && each.is_exclusive;
    });
    ptrdiff_t excess = std::ssize(users) - (is_exclusive ? 0 : 1);
    for (const User& user : users) {
        const auto worker = user.worker.lock();
        if (worker->state == Worker::State::idle && excess-- > 0) worker->stop();
    }
}

}  // namespace perfcal::engine
