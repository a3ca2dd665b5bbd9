#include "sched/placement/platform.h"

#include "core/backend.h"

namespace perfcal {
namespace {

/// An id may have passed to other hardware between two measurements. Imports name no hardware.
bool may_be_one_device(const DeviceModel& a, const DeviceModel& b) {
    return a.is_imported() || b.is_imported() || a.device().hardware == b.device().hardware;
}

/// Imports have no resource.
std::string resource_of(const DeviceIdentity& device) {
    return runs_on_host(device)      ? std::string(host_resource)
           : device.resource.empty() ? device.id
                                     : device.resource;
}

/// An import may have a link's name and other sizes.
const DeviceModel* link_or_null(const DeviceModel* model) {
    return model != nullptr && model->codelet().sizes.size() == 1 ? model : nullptr;
}

}  // namespace

Platform::Platform(const std::vector<DeviceIdentity>& identities, const Lookup& lookup, const Links& links)
    : memories_(1) {
    std::map<std::string, size_t> hardware;
    for (const auto& identity : identities) {
        Device& device = devices_.emplace_back(Device{identity});
        device.hardware = hardware.try_emplace(resource_of(identity), hardware.size()).first->second;
        device.is_one_core = identity.id == host_backend;
        if (identity.backend == host_backend) continue;
        if (memories_.size() == most_memories)
            throw Error("over {} devices have a memory of their own; name fewer", most_memories - 1);
        device.memory = memories_.size();
        memories_.push_back({identity.id, link_or_null(lookup(name_of(links.to_device), identity.id)),
                             link_or_null(lookup(name_of(links.to_host), identity.id))});
        if (const DeviceModel* link = memories_.back().from_host)
            device.capacity = link->variants.front().pool.record().constraints.capacity;
    }
    recent_us_.resize(recent_bytes_.size() * memories_.size());
    for (size_t from = 1; from < memories_.size(); ++from) {
        Memory& source = memories_[from];
        const DeviceModel* peer = link_or_null(lookup(name_of(TransferKind::peer), source.owner));
        for (auto& target : memories_) {
            if (source.to_peers.emplace_back(peer != nullptr ? peer->variant(target.owner) : nullptr) !=
                nullptr)
                with_peers_ |= only(from);
        }
    }
}

std::string Platform::channel_name(size_t channel) const {
    const std::string& owner = memories_.at(channel / 2).owner;
    return channel == channel_into(channel / 2) ? "to " + owner : owner + " to host";
}

bool Platform::is_linked(size_t device, const DeviceModel& model) const {
    if (devices_[device].memory == host_memory) return true;
    const Memory& memory = memories_[devices_[device].memory];
    return memory.from_host != nullptr && memory.to_host != nullptr &&
           may_be_one_device(*memory.from_host, model) && may_be_one_device(*memory.to_host, model);
}

Platform::Route Platform::route(MemorySet valid_on, size_t to, int64_t bytes) const {
    bytes = std::max<int64_t>(bytes, 1);
    const Copy in{channel_into(to), to, to == host_memory ? 0 : kept_or_new_us(to, bytes)};
    const bool is_on_host = (valid_on & only(host_memory)) != 0;
    Route best = is_on_host ? Route{host_memory, {in}, 1, in.time_us} : Route{};
    for (MemorySet rest = valid_on & ~only(host_memory); rest != 0; rest &= rest - 1) {
        const auto from = static_cast<size_t>(std::countr_zero(rest));
        if (const VariantModel* peer = memories_[from].to_peers[to]) {
            const double time_us = peer->predict({&bytes, 1}).time_us;
            if (time_us < best.time_us) best = {from, {Copy{in.channel, to, time_us}}, 1, time_us};
        }
        if (is_on_host) continue;
        const Copy out{channel_out_of(from), host_memory, time_of(memories_[from].to_host, bytes)};
        if (out.time_us + in.time_us < best.time_us)
            best = {from, {out, in}, to == host_memory ? 1U : 2U, out.time_us + in.time_us};
    }
    return best;
}

}  // namespace perfcal
