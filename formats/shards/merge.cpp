#include <deque>
#include <future>
#include <set>

#include "formats/shards/shard.h"
#include "host/chunks.h"
#include "host/machine.h"
#include "serve/model_store.h"
#include "serve/query/nodes.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

constexpr int most_unpackers = 4;

/// A job's logs and half-written files may lie beside its shards.
bool looks_like_database(const fs::path& file) {
    const std::string name = lower_case(file.filename().string());
    if (name.starts_with('.') || name.ends_with(".part") || fs::is_directory(file)) return false;
    return name.ends_with(".db") || name.ends_with(".db.gz") || start_of(file).starts_with("SQLite format 3");
}

std::set<fs::path> find_sources(const std::vector<fs::path>& words, const fs::path& destination) {
    std::set<fs::path> files;
    for (const auto& word : words) {
        if (!fs::exists(word))
            throw Error("{} does not exist; name shards, databases or folders of them", word.string());
        if (!fs::is_directory(word)) {
            files.insert(word.lexically_normal());
            continue;
        }
        std::set<fs::path> within;
        for (const auto& entry : fs::recursive_directory_iterator(word)) {
            if (looks_like_database(entry)) within.insert(entry.path().lexically_normal());
        }
        if (within.empty()) within.insert(word);  // to be named as skipped
        files.merge(within);
    }
    std::erase_if(files, [&](const fs::path& file) {
        std::error_code absent;
        return fs::equivalent(file, destination, absent);
    });
    return files;
}

struct Source {
    fs::path file;
    std::unique_ptr<ScratchFolder> scratch;
    std::optional<Database> database;  ///< if it is sound
    std::string flaw;
    NodesByHost nodes;
};

Source open_source(const fs::path& file) {
    Source source{file};
    fs::path plain = file;
    if (is_gzipped(file)) plain = (source.scratch = std::make_unique<ScratchFolder>())->path() / "shard.db";
    try {
        if (fs::is_directory(file)) throw Error("{} has no shard or database; check the path", file.string());
        if (source.scratch) unpack_shard(file, plain);
        Database database = Database::open_for_reading(plain);
        const auto describe = [&](const StoredRun& run, const std::vector<SeriesResults>& series) {
            if (run.record.kind != RunKind::imported)
                source.nodes[run.record.host] = describe_node({run}, series);
        };
        const std::vector<std::string> damage =
            database.find_damage(describe, /*had_a_checksum=*/source.scratch != nullptr);
        if (database.is_empty()) throw Error("{} is absent or empty; copy or make it again", file.string());
        if (!damage.empty()) throw Error("{} is damaged: {}", file.string(), damage.front());
        source.database = std::move(database);
    } catch (const Error& error) {
        source.flaw = replace_all(error.what(), fs::absolute(plain).string(), file.string());
    }
    return source;
}

}  // namespace

Merge merge_files(const Invocation& invocation, const std::vector<fs::path>& words) {
    const std::set<fs::path> files = find_sources(words, invocation.database_path());
    Database database = Database::open_for_writing(invocation.database_path());
    Merge merge{.files = files.size()};
    NodesByHost nodes;
    {
        Merger merger(database);
        // The next few are opened and checked while one is being merged.
        std::deque<std::future<Source>> opening;
        for (auto next = files.begin(); next != files.end() || !opening.empty(); opening.pop_front()) {
            while (next != files.end() && std::ssize(opening) <= std::min(usable_threads(), most_unpackers))
                opening.push_back(std::async(std::launch::async, open_source, *next++));
            Source source = opening.front().get();
            if (source.database) {
                const Merger::Tally before = merger.tally();
                merger.add(*source.database);
                // Else the copy that is kept may be another than the one that was described.
                if (merger.tally().replaced != before.replaced) nodes.clear();
                if (merger.tally().known == before.known) nodes.merge(source.nodes);
            } else {
                invocation.warn("skipped: " + source.flaw);
                merge.skipped.emplace_back(source.file, source.flaw);
            }
        }
        merger.commit();
        merge.runs = merger.tally();
    }
    // These are derived, so a merge that stops here has lost nothing, and the next one does them.
    if (database.has_unsurveyed_runs() || merge.runs.added + merge.runs.replaced > 0)
        update_lenders(database, std::move(nodes));
    fit_missing(database, usable_threads());
    return merge;
}

}  // namespace perfcal
