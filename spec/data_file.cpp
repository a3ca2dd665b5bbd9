#include "spec/data_file.h"

#include <fstream>

#include "core/error.h"
#include "core/text.h"
#include "core/units.h"

namespace perfcal {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";
constexpr size_t longest_npy_header = 64 * kib;

/// NumPy's letter for the kind of number, and its bytes. It has none for the narrow types that it lacks.
std::string numpy_code_of(ElementType type) {
    const std::string_view name = name_of(type);
    const char kind = is_small_float(type) && type != ElementType::f16 ? 'V' : name[0];
    return kind + std::to_string(size_of(type));
}

/// What follows the key in the header's dictionary, from one mark to the other.
std::string header_value(const std::string& header, std::string_view key, char open, char close) {
    const size_t start = header.find(open, header.find(':', header.find(key)));
    return start == std::string::npos ? ""
                                      : header.substr(start + 1, header.find(close, start + 1) - start - 1);
}

void require_numpy_type(const std::string& path, const std::string& description, ElementType type) {
    const std::string code = description.substr(std::min<size_t>(1, description.size()));
    if (description.starts_with('>'))
        throw Error("{} is big-endian; save it after astype('<{}')", path, code);
    const bool is_float8 = code == "f1" && is_small_float(type) && size_of(type) == 1;
    if (code == numpy_code_of(type) || is_float8 || (code == "b1" && is_integer(type) && size_of(type) == 1))
        return;
    std::string held = "'" + one_line(description) + "'";
    for (const char* name : names(type)) {
        if (code[0] != 'V' && numpy_code_of(from_name<ElementType>(name).value()) == code) held = name;
    }
    throw Error("{} holds {}, and the argument is {}; change its 'type', or convert the array", path, held,
                name_of(type));
}

StoredArray read_npy(const std::string& path, const std::string& start, ElementType type) {
    const size_t length_bytes = start.size() > npy_magic.size() && start[npy_magic.size()] == 1 ? 2 : 4;
    const size_t header_at = npy_magic.size() + 2 + length_bytes;
    size_t length = 0;
    for (size_t i = 1; i <= length_bytes && header_at <= start.size(); ++i)
        length = length << 8 | static_cast<uint8_t>(start[header_at - i]);
    const std::string header = header_at + length <= start.size() ? start.substr(header_at, length) : "";
    if (header.find("shape") == std::string::npos)
        throw Error("{} has a damaged header; save it again", path);
    require_numpy_type(path, header_value(header, "descr", '\'', '\''), type);

    StoredArray array{{path, header_at + length}};
    double count = 1;
    for (const auto& side : split(header_value(header, "shape", '(', ')'), ", L")) {
        const double value = parse_plain(side).value_or(-1);
        count *= value;
        if (!(value >= 0 && value <= largest_exact && count <= largest_exact))
            throw Error("{} has a damaged header; save it again", path);
        array.shape.push_back(static_cast<int64_t>(value));
    }
    array.count = static_cast<int64_t>(count);
    return array;
}

}  // namespace

StoredArray read_array_header(const std::filesystem::path& path, ElementType type) {
    std::error_code unreadable;
    std::ifstream stream;
    if (std::filesystem::is_regular_file(path, unreadable)) stream.open(path, std::ios::binary);
    if (!stream.is_open())
        throw Error("{} is not a readable file; paths are relative to the manifest", path.string());
    std::string start(longest_npy_header, '\0');
    start.resize(stream.read(start.data(), std::ssize(start)).gcount());
    const size_t bytes = std::filesystem::file_size(path);

    const std::string ending = lower_case(path.extension().string());
    const bool is_npy = start.starts_with(npy_magic);
    if (!is_npy && (ending == ".npy" || ending == ".npz" || ending == ".csv" || ending == ".txt"))
        throw Error("{} is not one array in NumPy's format; write it with numpy.save, or raw with tofile",
                    path.string());
    const auto elements = static_cast<int64_t>(bytes / size_of(type));
    StoredArray array = is_npy ? read_npy(path, start, type) : StoredArray{{path}, elements, {elements}};
    if (array.file.offset + static_cast<size_t>(array.count) * size_of(type) != bytes) {
        throw is_npy ? Error("{} has {} bytes of data, and its header says {} elements of {}; save it again",
                             path.string(), bytes - array.file.offset, array.count, name_of(type))
                     : Error("{} has {} bytes, which are not whole elements of {}; check the 'type'",
                             path.string(), bytes, name_of(type));
    }
    if (array.count == 0) throw Error("{} holds no elements; save it again", path.string());
    return array;
}

}  // namespace perfcal
