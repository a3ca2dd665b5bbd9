// The man page is derived from the flags, and so cannot disagree with them.

#include "cli/flags/command_line.h"
#include "core/text.h"
#include "host/installation.h"

namespace perfcal {
namespace {

std::string roff(const std::string& text) {
    return replace_all(replace_all(replace_all(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq");
}

std::string options_in_roff(const Command& command) {
    std::string text;
    for (const auto* option : command.get_options()) {
        const Command* parent = command.get_parent();
        if (parent != nullptr && parent->get_option_no_throw(option->get_name()) != nullptr) continue;
        const bool is_word = option->get_positional();
        text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n",
                            is_word ? "" : roff(join(spellings_of(*option), ", ")),
                            is_word                ? option->get_name(true)
                            : takes_value(*option) ? option->get_type_name()
                                                   : "",
                            roff(option->get_description()));
    }
    return replace_all(text, "\\fB\\fR ", "");
}

std::string commands_in_roff(const Command& parent) {
    std::string text;
    for (const auto* command : subcommands_of(parent)) {
        if (const std::string inner = commands_in_roff(*command); !inner.empty()) {
            text += inner;
            continue;
        }
        text += fmt::format(".SS \"{}\"\n{}.\n{}.PP\n.nf\n{}\n.fi\n", full_name(*command),
                            roff(command->get_description()), options_in_roff(*command),
                            roff(command->get_footer()));
    }
    return text;
}

}  // namespace

std::string man_page(const Command& root) {
    return fmt::format(R"(.TH PERFCAL 1 "" "perfcal {}" "User Commands"
.nh
.ad l
.SH NAME
perfcal \- calibrate, tune and qualify CPUs and GPUs for schedulers
.SH SYNOPSIS
.B perfcal
.I COMMAND
[\fIOPTIONS\fR]
.SH DESCRIPTION
{}
.PP
.nf
{}
.fi
.SH OPTIONS
{}.SH COMMANDS
{}.SH ENVIRONMENT
Workers inherit the environment, so CUDA_VISIBLE_DEVICES and OCL_ICD_VENDORS work as usual.
.TP
.B PERFCAL_DB
The database, unless \-\-db names one.
.TP
.B PERFCAL_HOST
This node's name, in place of its host name.
.TP
.BR CC ", " CXX
The compilers for host code.
.SH FILES
.TP
.I ~/.local/share/perfcal/perfcal.db
The default database; XDG_DATA_HOME moves it.
.TP
.I ~/.cache/perfcal/code
Compiled code, which may be deleted; XDG_CACHE_HOME moves it.
.SH SEE ALSO
The manual, in share/doc/perfcal beside the program's bin folder.
)",
                       version(), roff(root.get_description()), roff(root.get_footer()),
                       options_in_roff(root), commands_in_roff(root));
}

}  // namespace perfcal
