# shellcheck shell=bash
# perfcal lists the words itself. With none, bash offers files.
_perfcal() {
    local word
    COMPREPLY=()
    while IFS= read -r word; do
        COMPREPLY+=("$(printf %q "$word")")
    done < <("$1" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _perfcal perfcal
