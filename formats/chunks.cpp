#include "formats/chunks.h"

#include <cstring>
#include <fstream>
#include <vector>

#include "core/error.h"
#include "core/units.h"

namespace perfcal {

void read_in_chunks(const std::filesystem::path& path, std::string_view format,
                    const std::function<void(std::string_view)>& take) {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw Error("{} cannot be read: {}; check the path", path.string(), std::strerror(errno));
    if (std::filesystem::is_directory(path))
        throw Error("{} is a folder; name a {} file", path.string(), format);
    std::vector<char> chunk(mib);
    while (file.read(chunk.data(), std::ssize(chunk)).gcount() > 0)
        take({chunk.data(), static_cast<size_t>(file.gcount())});
    if (file.bad()) throw Error("{} cannot be read to its end; check the disk", path.string());
}

}  // namespace perfcal
