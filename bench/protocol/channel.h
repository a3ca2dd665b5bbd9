#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "host/descriptor.h"

namespace perfcal {

/// Where a worker finds its end of the channel. Standard output is left to the kernels, which print.
inline constexpr int worker_channel_fd = 3;

/// Whole messages over a stream socket.
class Channel {
public:
    explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

    int fd() const { return socket_.get(); }

    /// False if the other side has gone.
    bool send(std::string_view message) const;

    /// Reads once, and blocks only if nothing has arrived. False if the other side has gone.
    bool read_more();

    /// The next message, if all of it has been read. Throws `Error` on bytes that are not a message.
    std::optional<std::string> next();

private:
    Descriptor socket_;
    std::string unread_;
};

}  // namespace perfcal
