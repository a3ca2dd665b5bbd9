#include "host/environment.h"

#include <unistd.h>

#include "core/text.h"

namespace perfcal {

namespace fs = std::filesystem;

Properties environment_variables() {
    Properties variables;
    for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
        const std::string_view text = *entry;
        if (const size_t equals = text.find('='); equals != std::string_view::npos)
            variables.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
    return variables;
}

fs::path find_program(const std::string& name) {
    for (const auto& folder : split(name.find('/') != std::string::npos ? "." : environment("PATH"), ":")) {
        const fs::path file = fs::path(folder) / name;
        if (access(file.c_str(), X_OK) == 0 && !fs::is_directory(file)) return fs::absolute(file);
    }
    return {};
}

CompilerNames compiler_names(Language language) {
    switch (language) {
        case Language::cpp: return {"CXX", "c++"};
        case Language::fortran: return {"FC", "gfortran"};
        case Language::cuda: return {"CUDACXX", "nvcc"};
        default: return {"CC", "cc"};
    }
}

}  // namespace perfcal
