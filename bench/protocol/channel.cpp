#include "bench/protocol/channel.h"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "core/error.h"
#include "core/units.h"

namespace perfcal {
namespace {

/// Tells a message from stray bytes, as from a kernel that writes to the wrong descriptor.
constexpr uint32_t protocol_magic = 0x01'4c'43'50;
constexpr uint32_t longest_message = 64 * mib;

struct Header {
    uint32_t magic;
    uint32_t bytes;
};

}  // namespace

bool Channel::send(std::string_view message) const {
    const Header header{protocol_magic, static_cast<uint32_t>(message.size())};
    std::string frame(reinterpret_cast<const char*>(&header), sizeof header);
    frame += message;
    for (std::string_view rest = frame; !rest.empty();) {
        const ssize_t sent = ::send(fd(), rest.data(), rest.size(), MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) return false;
        if (sent > 0) rest.remove_prefix(sent);
    }
    return true;
}

bool Channel::read_more() {
    std::array<char, 64 * kib> block;
    const ssize_t received = recv(fd(), block.data(), block.size(), 0);
    if (received > 0) unread_.append(block.data(), received);
    return received > 0 || (received < 0 && errno == EINTR);
}

std::optional<std::string> Channel::next() {
    Header header{};
    if (unread_.size() < sizeof header) return std::nullopt;
    std::memcpy(&header, unread_.data(), sizeof header);
    if (header.magic != protocol_magic || header.bytes > longest_message) throw Error("not a message");
    if (unread_.size() < sizeof header + header.bytes) return std::nullopt;
    std::string message = unread_.substr(sizeof header, header.bytes);
    unread_.erase(0, sizeof header + header.bytes);
    return message;
}

}  // namespace perfcal
