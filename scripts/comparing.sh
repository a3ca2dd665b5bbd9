# shellcheck shell=bash
# What the scripts that compare perfcal with a peer share. Each alternates the two for ROUNDS rounds.

root=$(dirname "${BASH_SOURCE[0]}")/..
perfcal=${PERFCAL:-$root/build/bin/perfcal}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export PERFCAL_DB=$work/perfcal.db LC_ALL=C

rounds() {
    seq "${ROUNDS:-3}"
}

# Runs a command, and notes its wall seconds. Usage: timed peer|perfcal WHAT COMMAND...
timed() {
    local start=$EPOCHREALTIME
    "${@:3}"
    note "$1" "$2" "$(awk "BEGIN { print $EPOCHREALTIME - $start }")"
}

# With an empty database, so that each round stands alone.
calibrate() {
    rm -f "$PERFCAL_DB"
    "$perfcal" calibrate "$@" >"$work/log" 2>&1 || { cat "$work/log" >&2 && return 1; }
}

# One line of microseconds for each prediction.
predict() {
    "$perfcal" predict "$@" --json 2>/dev/null | awk '/"time_us"/ { print $2 + 0 }'
}

gigabytes_per_second() {
    awk -v bytes="$1" '{ print bytes / $1 / 1e3 }'
}

# Usage: note peer|perfcal WHAT VALUE
note() {
    printf '%s\t%s\t%s\n' "$@" >>"$work/figures"
}

# For each thing noted: both medians, their ratio, and how far the peer's own rounds lie apart.
report() {
    sort -t $'\t' -k3,3g "$work/figures" | awk -F '\t' '
        function median(who, what) {
            return (value[who, what, int((count[who, what] + 1) / 2)] + value[who, what, int(count[who, what] / 2) + 1]) / 2
        }
        NR == FNR { value[$1, $2, ++count[$1, $2]] = $3; next }
        !seen[$2]++ {
            own = median("perfcal", $2); peer = median("peer", $2)
            printf "%-40s perfcal %-9.4g peer %-9.4g ratio %.3f   peer spread %.1f%%\n", $2, own, peer, own / peer,
                100 * (value["peer", $2, count["peer", $2]] - value["peer", $2, 1]) / peer
        }' - "$work/figures"
}
