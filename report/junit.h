#pragma once

#include <map>
#include <string>
#include <vector>

namespace perfcal {

struct JunitSuite {
    struct Case {
        std::string group;
        std::string name;
        std::string element;
        std::string type;
        std::string message;
        std::string text;
    };

    /// `element` is "failure", "error", "skipped", or empty for a pass.
    void add(const std::string& group, const std::string& name, const std::string& element,
             std::string_view type = "", const std::string& message = "", const std::string& text = "") {
        cases.push_back({group, name, element, std::string(type), message, text});
    }

    std::vector<Case> cases;
};

/// A suite for each device, and then one about the whole, with the notes as its output.
std::string junit_document(const std::string& name, const std::map<std::string, JunitSuite>& of_devices,
                           const JunitSuite& whole, const std::string& notes);

}  // namespace perfcal
