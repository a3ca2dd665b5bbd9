// Reads a model file so that it can be written again, and refuses what StarPU's own reader aborts on.

#include <charconv>
#include <sstream>

#include "core/error.h"
#include "core/text.h"
#include "formats/starpu/model_file.h"

namespace perfcal::starpu {
namespace {

constexpr size_t longest_entry = 254;  // StarPU reads each into 256 bytes

template <class Integer>
std::optional<Integer> integer_in(std::string_view word, int base = 10) {
    Integer value = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), value, base);
    return error == std::errc{} && end == word.end() ? std::optional(value) : std::nullopt;
}

class ModelParser {
public:
    ModelParser(std::string name, const std::string& text) : name_(std::move(name)), lines_(text) {}

    ModelFile file() {
        const int64_t format = count("the format's number");
        require(format == 44 || format == format_version);
        ModelFile all;
        for (int64_t left = count("the number of combinations"); left > 0; --left) {
            Combination& combination = all.emplace_back();
            for (int64_t devices = count("the number of devices"); devices > 0; --devices) {
                combination.devices.push_back(
                    {count("a device's type"), count("a device's index"), count("a number of cores")});
            }
            require(!combination.devices.empty());
            for (int64_t each = count("the number of implementations"); each > 0; --each)
                combination.implementations.push_back(implementation(format));
        }
        return all;
    }

private:
    Implementation implementation(int64_t format) {
        Implementation found;
        int64_t entries = count("the number of entries");
        require(numbers("a power law's nine numbers").size() == 9);
        found.power_law = record_;
        require(numbers("the three numbers a, b and c").size() == 3);
        found.offset_law = record_;
        if (format == format_version) {
            const auto coefficients = numbers("a multiple regression's coefficients");
            require(coefficients[0] == static_cast<double>(coefficients.size() - 1));
            found.coefficients = record_;
        }
        for (; entries > 0; --entries) add_entry(found);
        return found;
    }

    void add_entry(Implementation& implementation) {
        const auto words = next("an entry (footprint, size, flops, mean, deviation, two sums, count)");
        require((words.size() == 7 || words.size() == 8) && record_.size() <= longest_entry);  // flops or not
        const auto footprint = integer_in<uint32_t>(replace_all(lower_case(words[0]), "0x", ""), 16);
        const auto sample_count = integer_in<uint32_t>(words.back());
        const auto size = integer_in<uint64_t>(words[1]);
        require(footprint && size && sample_count);
        for (size_t i = 2; i + 1 < words.size(); ++i) {
            const double value = parse_plain(words[i]).value_or(-1);
            require(value >= 0 || (std::isnan(value) && i == 2 && words.size() == 8));
        }
        implementation.entries[*footprint] = {record_, *sample_count, static_cast<int64_t>(*size),
                                              *parse_plain(words[words.size() - 5])};
    }

    /// The words of the next line that is more than a comment.
    std::vector<std::string> next(std::string_view what) {
        expected_ = what;
        record_.clear();
        for (std::string line; record_.empty(); ++line_) {
            require(static_cast<bool>(std::getline(lines_, line)));
            record_ = trim(line.substr(0, line.find('#')));
        }
        std::vector<std::string> words = split(record_);
        require(!words.empty());
        return words;
    }

    std::vector<double> numbers(std::string_view what) {
        std::vector<double> all;
        for (const auto& word : next(what)) {
            require(parse_plain(word).has_value());
            all.push_back(*parse_plain(word));
        }
        return all;
    }

    int64_t count(std::string_view what) {
        next(what);
        const int64_t number = integer_in<int32_t>(record_).value_or(-1);
        require(number >= 0);
        return number;
    }

    void require(bool holds) const {
        if (!holds) throw Error("{}:{}: expected {}", name_, line_, expected_);
    }

    std::string name_;
    std::istringstream lines_;
    size_t line_ = 0;
    std::string record_;
    std::string_view expected_;
};

}  // namespace

ModelFile parse_model(const std::string& name, const std::string& text) {
    return trim(text).empty() ? ModelFile{} : ModelParser(name, text).file();
}

}  // namespace perfcal::starpu
