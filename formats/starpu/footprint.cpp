#include "formats/starpu/footprint.h"

#include <bit>
#include <boost/crc.hpp>

#include "core/error.h"

namespace perfcal::starpu {
namespace {

/// Castagnoli's, but not reflected as in the usual CRC-32C.
constexpr uint32_t crc_polynomial = 0x1EDC6F41;

template <class Word>
uint32_t hash(Word value, uint32_t seed) {
    boost::crc_optimal<32, crc_polynomial, 0, 0, false, false> crc(seed);
    crc.process_bytes(&value, sizeof value);
    return crc.checksum();
}

}  // namespace

uint32_t hash_of_buffer(Interface interface, const Sides& sides) {
    // The last seed is StarPU's number for the interface.
    switch (interface) {
        case Interface::matrix: return hash(hash(sides[0], sides[1]), 0);
        case Interface::block: return hash(hash(sides[2], hash(sides[1], hash(sides[0], 0))), 1);
        case Interface::vector: return hash(hash(sides[0], 0), 2);
        case Interface::csr: return hash(hash(sides[0], 0), 3);
        case Interface::variable: return hash(hash(sides[0], 0), 5);
        case Interface::none: break;
    }
    return hash(uint32_t{0}, 6);
}

uint32_t footprint_after(uint32_t footprint, uint32_t buffer_hash) {
    return hash(buffer_hash, footprint);
}

uint32_t footprint_before(uint32_t footprint, uint32_t buffer_hash) {
    // Without the buffer's part, 32 shifts are left to undo. The polynomial is odd, so the lowest bit tells
    // whether a shift added it.
    footprint ^= hash(buffer_hash, 0);
    for (int shift = 0; shift < 32; ++shift)
        footprint = std::rotr(footprint ^ ((footprint & 1) * (crc_polynomial - 1)), 1);
    return footprint;
}

uint32_t footprint_of_size(int64_t size) {
    return hash(static_cast<size_t>(size), 0);
}

uint32_t footprint_of(const Application::Task& task, std::span<const double> values) {
    if (task.size_base) return footprint_of_size(size_of(task, values));
    uint32_t footprint = 0;
    for (const auto& buffer : task.buffers) {
        Sides sides{};
        if (buffer.interface == Interface::variable)
            sides[0] = static_cast<uint32_t>(task.bytes_of(buffer, values));
        for (size_t axis = 0; axis < buffer.shape.size(); ++axis)
            sides.at(axis) = static_cast<uint32_t>(task.whole(buffer.shape[axis], values));
        footprint = footprint_after(footprint, hash_of_buffer(buffer.interface, sides));
    }
    return footprint;
}

int64_t size_of(const Application::Task& task, std::span<const double> values) {
    if (task.size_base) return task.whole(*task.size_base, values);
    int64_t bytes = 0;
    for (const auto& buffer : task.buffers) bytes += task.bytes_of(buffer, values);
    if (bytes > static_cast<int64_t>(largest_exact))
        throw Error("{}: the buffers have {} bytes; check their shapes", task.location, bytes);
    return bytes;
}

}  // namespace perfcal::starpu
