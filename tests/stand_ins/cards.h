#pragma once

// The cards that the stand-ins for NVIDIA's libraries share. $STAND_IN_GPUS describes them, in words such as
// "count=8 exclusive driver=12020". What they see of all processes is kept in the folder $STAND_IN_FOLDER.

#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

namespace stand_in {

inline constexpr int first_bus = 0x10;

/// Device memory is the host's, at addresses that the host cannot use.
inline constexpr uint64_t device_address_bit = uint64_t{1} << 62;

template <class T>
T* on_host(T* device_address) {
    return reinterpret_cast<T*>(reinterpret_cast<uint64_t>(device_address) ^ device_address_bit);
}

inline std::string variable(const char* name) {
    return std::getenv(name) != nullptr ? std::getenv(name) : "";
}

/// A word without a value is 1.
inline int setting(const std::string& name, int usual = 0) {
    std::istringstream words(variable("STAND_IN_GPUS"));
    for (std::string word; words >> word;) {
        if (word == name) return 1;
        if (word.starts_with(name + "=")) return std::stoi(word.substr(name.size() + 1));
    }
    return usual;
}

inline std::filesystem::path folder_of(int card) {
    return std::filesystem::path(variable("STAND_IN_FOLDER")) / ("card" + std::to_string(card));
}

inline void log(const char* file, const std::string& line) {
    if (const std::string folder = variable("STAND_IN_FOLDER"); !folder.empty())
        std::ofstream(folder + "/" + file, std::ios::app) << line + "\n";
}

/// Each process with a context has a file there, which it touches as it works.
inline std::vector<std::filesystem::path> traces_on(int card) {
    std::error_code absent;
    return {std::filesystem::directory_iterator(folder_of(card), absent), {}};
}

inline std::vector<unsigned> processes_on(int card) {
    std::vector<unsigned> alive;
    for (const auto& trace : traces_on(card)) {
        if (const int process = std::stoi(trace.filename()); kill(process, 0) == 0) alive.push_back(process);
    }
    return alive;
}

}  // namespace stand_in
