#include <unordered_map>

#include "core/json.h"
#include "core/text.h"
#include "core/units.h"
#include "host/chunks.h"
#include "spec/application.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr size_t largest_graph_file = 4 * gib;
constexpr size_t deepest_graph = 8;
constexpr auto example = R"({"tasks": [{"name": "a", "codelet": "dot", "sizes": {"n": 1000}, "after": []}]})";

/// Follows brackets alone, which is far quicker than parsing, to refuse what is past a limit and to find each
/// task's line.
class Outline {
public:
    explicit Outline(const fs::path& path) : path_(path) {}

    void scan(std::string_view text) {
        for (const char c : text) {
            line_ += c == '\n' ? 1 : 0;
            if (is_in_string_) {
                is_in_string_ = is_escaped_ || c != '"';
                is_escaped_ = !is_escaped_ && c == '\\';
            } else if (c == '"') {
                is_in_string_ = true;
            } else if (c == '{' || c == '[') {
                open(c);
            } else if ((c == '}' || c == ']') && !open_.empty()) {
                open_.pop_back();
            }
        }
    }

    std::vector<uint32_t> task_lines;

private:
    void open(char bracket) {
        if (bracket == '{' && (open_ == "[" || open_ == "{[")) task_lines.push_back(line_);
        open_ += bracket;
        if (task_lines.size() > most_tasks)
            throw Error("{} has more than 10 million tasks; plan a part of it", path_.string());
        if (open_.size() > deepest_graph)
            throw Error("{}:{}: too deeply nested; a graph looks like {}", path_.string(), line_, example);
    }

    const fs::path& path_;
    std::string open_;
    uint32_t line_ = 1;
    bool is_in_string_ = false;
    bool is_escaped_ = false;
};

std::string load(const fs::path& path, Outline& outline) {
    std::string text;
    read_in_chunks(path, "JSON", [&](std::string_view fresh) {
        if (fresh.find('\0') != std::string_view::npos)
            throw Error("{} is UTF-16 or binary; save it as JSON in UTF-8", path.string());
        outline.scan(fresh);
        text += fresh;
        if (text.size() > largest_graph_file)
            throw Error("{} is over 4 GiB; plan a part of it", path.string());
    });
    return text;
}

/// Numbers names in the order in which they first appear, so that one may be used before it is defined.
class Numbering {
public:
    uint32_t id_of(const std::string& name) { return ids_.try_emplace(name, ids_.size()).first->second; }
    size_t size() const { return ids_.size(); }

    /// Slow: for messages.
    const std::string& name_of(uint32_t id) const {
        return std::ranges::find_if(ids_, [&](const auto& entry) { return entry.second == id; })->first;
    }

private:
    std::unordered_map<std::string, uint32_t> ids_;
};

std::string name_in(const json& value, std::string_view key) {
    if (value.is_string()) return value;
    if (value.is_number_integer()) return value.dump();
    throw Error("'{}' takes names in quotes", key);
}

std::vector<std::string> names_in(const json& value, std::string_view key) {
    if (!value.is_array() && !value.is_null()) return {name_in(value, key)};
    std::vector<std::string> names;
    for (const auto& each : value) names.push_back(name_in(each, key));
    return names;
}

int64_t size_in(const json& value) {
    if (value.is_number_unsigned() && value >= 1 && value <= gib) return value;
    return parse_size(value.is_string() ? value.get<std::string>() : value.dump());
}

class GraphReader {
public:
    explicit GraphReader(const fs::path& path) : outline_(path), text_(load(path, outline_)) {
        graph_.source = path;
        graph_.tasks.reserve(outline_.task_lines.size());
    }

    TaskGraph read() {
        try {
            read_envelope(json::parse(text_, std::bind_front(&GraphReader::keep, this)));
        } catch (const json::exception& error) {
            const std::string_view what = error.what();
            throw Error("{}: {}; a graph is JSON, like {}", graph_.source, what.substr(what.find(']') + 2),
                        example);
        }
        if (graph_.tasks.empty())
            throw Error("{} has no tasks; a graph looks like {}", graph_.source, example);
        resolve_names();
        graph_.link();
        return std::move(graph_);
    }

private:
    /// Takes each task as it is parsed, so that the document is never in memory whole.
    bool keep(int depth, json::parse_event_t event, const json& value) {
        if (depth <= 1 && event == json::parse_event_t::array_start && task_depth_ == 0)
            task_depth_ = depth + 1;
        if (depth + 1 == task_depth_ && event == json::parse_event_t::array_end) task_depth_ = 0;
        if (depth == 0 || depth != task_depth_ || event != json::parse_event_t::object_end) return true;
        TaskGraph::Task& task = graph_.tasks.emplace_back();
        task.name = std::to_string(graph_.tasks.size() - 1);
        task.line = outline_.task_lines.at(graph_.tasks.size() - 1);
        try {
            read_task(value, task);
        } catch (const Error& error) {
            throw Error("{}: {}", graph_.where(task), error.what());
        }
        return false;
    }

    void read_task(const json& object, TaskGraph::Task& task) {
        for (const auto& item : object.items()) {
            if (same_but_for_case(item.key(), "name")) task.name = name_in(item.value(), "name");
        }
        TaskGraph::Kind kind{.has_own_data = true};
        for (const auto& item : object.items()) read_key(lower_case(item.key()), item.value(), task, kind);
        if (kind.codelet.empty()) throw Error(R"(it has no codelet; add one, such as "codelet": "dot")");
        task.kind = graph_.intern(kind);
        name_ids_.push_back(task_names_.id_of(task.name));
    }

    void read_key(const std::string& key, const json& value, TaskGraph::Task& task, TaskGraph::Kind& kind) {
        if (key == "codelet") {
            kind.codelet = name_in(value, key);
        } else if (key == "sizes") {
            if (!value.is_object()) throw Error(R"('sizes' names each size: {{"n": 1000}})");
            for (const auto& size : value.items()) {
                kind.size_names.push_back(size.key());
                kind.sizes.push_back(size_in(size.value()));
            }
        } else if (key == "after") {
            for (const auto& name : names_in(value, key)) task.after.push_back(task_names_.id_of(name));
        } else if (key == "reads" || key == "writes") {
            kind.has_own_data = false;
            for (const auto& name : names_in(value, key))
                task.uses.push_back({data_names_.id_of(name), key == "reads" ? Access::read : Access::write});
        } else if (key != "name") {
            throw Error("there is no key '{}'; {}", key,
                        suggest(key, {"name", "codelet", "sizes", "after", "reads", "writes"}));
        }
    }

    /// What is left once the tasks are taken.
    void read_envelope(const json& root) {
        if (!root.is_object()) return read_envelope({{"tasks", root}});
        graph_.data_bytes.resize(data_names_.size());
        for (const auto& item : root.items()) {
            const std::string key = lower_case(item.key());
            const json& value = item.value();
            if (key == "data" && value.is_object()) {
                for (const auto& data : value.items()) define_data(data.key(), data.value());
            } else if (key == "data") {
                throw Error(R"({}: 'data' gives each name its bytes: {{"x": "64MiB"}})", graph_.source);
            } else if (key == "tasks" ? value != json::array() : value.is_structured()) {
                throw Error("{}: '{}' is not understood; a graph looks like {}", graph_.source, key, example);
            }
        }
    }

    void define_data(const std::string& name, const json& bytes) {
        try {
            const uint32_t id = data_names_.id_of(name);
            graph_.data_bytes.resize(data_names_.size());
            graph_.data_bytes[id] = size_in(bytes);
        } catch (const Error& error) {
            throw Error("{}: the data '{}': {}", graph_.source, name, error.what());
        }
    }

    void resolve_names() {
        std::vector<std::optional<uint32_t>> task_of_name(task_names_.size());
        for (uint32_t id = 0; id < graph_.tasks.size(); ++id) {
            if (const auto earlier = std::exchange(task_of_name[name_ids_[id]], id)) {
                throw Error("{} has the name of the one on line {}; rename it",
                            graph_.where(graph_.tasks[id]), graph_.tasks[*earlier].line);
            }
        }
        for (auto& task : graph_.tasks) {
            for (uint32_t& id : task.after) {
                if (!task_of_name[id]) {
                    throw Error("{} is after '{}', and no task has that name; check the spelling",
                                graph_.where(task), task_names_.name_of(id));
                }
                id = *task_of_name[id];
            }
            for (const auto& use : task.uses) {
                if (graph_.data_bytes[use.data] > 0) continue;
                throw Error(R"({0} uses '{1}', whose bytes are not given; add "data": {{"{1}": 4096}})",
                            graph_.where(task), data_names_.name_of(use.data));
            }
        }
    }

    Outline outline_;
    std::string text_;
    TaskGraph graph_;
    int task_depth_ = 0;  ///< 0 outside a list of tasks
    Numbering task_names_;
    Numbering data_names_;
    std::vector<uint32_t> name_ids_;  ///< each task's
};

}  // namespace

TaskGraph read_task_graph(const fs::path& path) {
    return GraphReader(path).read();
}

}  // namespace perfcal
