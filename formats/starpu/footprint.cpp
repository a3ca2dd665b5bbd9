#include <boost/crc.hpp>

#include "core/error.h"
#include "formats/starpu/model_file.h"

namespace perfcal::starpu {
namespace {

/// Castagnoli's polynomial, but not reflected as in the usual CRC-32C.
template <class Word>
uint32_t hash(Word value, uint32_t seed) {
    boost::crc_optimal<32, 0x1EDC6F41, 0, 0, false, false> crc(seed);
    crc.process_bytes(&value, sizeof value);
    return crc.checksum();
}

uint32_t hash_of_handle(const Application::Task& task, const Application::Buffer& buffer,
                        std::span<const double> values) {
    const Sizes shape = task.whole(buffer.shape, values);
    const auto side = [&](size_t axis) { return static_cast<uint32_t>(shape[axis]); };
    // The last seed is StarPU's number for the interface.
    switch (buffer.interface) {
        case Interface::matrix: return hash(hash(side(0), side(1)), 0);
        case Interface::block: return hash(hash(side(2), hash(side(1), hash(side(0), 0))), 1);
        case Interface::vector: return hash(hash(side(0), 0), 2);
        case Interface::csr: return hash(hash(side(0), 0), 3);
        case Interface::variable:
            return hash(hash(static_cast<uint32_t>(task.bytes_of(buffer, values)), 0), 5);
        case Interface::none: break;
    }
    return hash(uint32_t{0}, 6);
}

}  // namespace

uint32_t footprint_of(const Application::Task& task, std::span<const double> values) {
    if (task.size_base) return hash(static_cast<size_t>(size_of(task, values)), 0);
    uint32_t footprint = 0;
    for (const auto& buffer : task.buffers) footprint = hash(hash_of_handle(task, buffer, values), footprint);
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
