#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace perfcal {

/// Bad usage or input, or something that perfcal itself could not do. The text is for the user.
class Error : public std::runtime_error {
public:
    template <class... Args>
    explicit Error(fmt::format_string<Args...> format, Args&&... args)
        : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace perfcal
