# shellcheck shell=bash
# perfcal lists the words itself. With none, bash offers files.
_perfcal() {
    local word typed=("${COMP_WORDS[@]:1:COMP_CWORD}")
    COMPREPLY=()
    while IFS= read -r word; do
        COMPREPLY+=("$(printf %q "$word")")
    done < <("$1" --complete "${typed[@]//\\/}" 2>/dev/null)
}
complete -o default -F _perfcal perfcal
