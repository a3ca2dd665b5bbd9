#include "tests/support/sandbox.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>

#include "core/text.h"
#include "db/sqlite.h"

namespace perfcal::test {

namespace fs = std::filesystem;

fs::path build_folder() {
    return fs::read_symlink("/proc/self/exe").parent_path().parent_path();
}

bool eventually(const std::function<bool()>& condition) {
    for (int tries = 0; tries < 3000 && !condition(); ++tries) usleep(10'000);
    return condition();
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    return text.replace(text.find(from), from.size(), to);
}

Sandbox::Sandbox() {
    // The space and the quote are there to trip anything that builds a command out of paths.
    std::string name = fs::temp_directory_path() / "perfcal's test XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw Error("cannot make {}", name);
    folder = name;
    environment = {{"PERFCAL_DB", database()}, {"TMPDIR", folder}};
}

Sandbox::~Sandbox() {
    fs::remove_all(folder);
}

fs::path Sandbox::write(const std::string& name, const std::string& text) const {
    fs::create_directories((folder / name).parent_path());
    std::ofstream(folder / name, std::ios::binary) << text;
    return folder / name;
}

Words Sandbox::sql(const char* query) const {
    Connection connection(database(), Connection::Mode::create);
    Words values;
    for (Rows rows = connection.query(query); rows.next();) values.push_back(rows.text(0));
    return values;
}

pid_t Sandbox::start(const Words& arguments) const {
    std::vector<const char*> words{program.c_str()};
    for (const auto& argument : arguments) words.push_back(argument.c_str());
    words.push_back(nullptr);
    const pid_t process = fork();
    if (process != 0) return process;

    fs::current_path(folder);
    for (const auto& [name, value] : environment) setenv(name.c_str(), value.c_str(), 1);
    dup2(creat(fmt::format("{}.out", getpid()).c_str(), 0600), STDOUT_FILENO);
    dup2(creat(fmt::format("{}.err", getpid()).c_str(), 0600), STDERR_FILENO);
    execv(words[0], const_cast<char**>(words.data()));
    _exit(127);
}

Finished Sandbox::finish(pid_t process) const {
    int status = 0;
    waitpid(process, &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
            read_file(folder / fmt::format("{}.out", process)),
            read_file(folder / fmt::format("{}.err", process))};
}

}  // namespace perfcal::test
