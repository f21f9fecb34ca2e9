#!/bin/sh
# One night's work: sync the mirror, run the job, compact the store and report.
#
#   PPISCALE_MIRROR    the mirror's folder                      [/var/lib/ppiscale/mirror]
#   PPISCALE_STORE     the store's folder or URL                [/var/lib/ppiscale/store]
#   PPISCALE_JOB       the job file, for every other option     [nightly.toml beside this script]
#   PPISCALE_UPSTREAM  a divided mmCIF tree, or the entry-level archive's `entries`; empty to skip rsync
#                      [the RCSB's divided tree, and from 21 July 2027 its entry-level archive]
#   PPISCALE_REPORT    an HTML file for the night's summary     [none]
#
# Arguments are passed on to `ppiscale run`. Its --max-removed N also lets the sync delete N files.
# Exit codes: 0 published (entries may have failed), 10 the sync failed, 11 the run failed,
# 12 published but compaction or the report failed, 75 another writer holds the store.
set -u

mirror=${PPISCALE_MIRROR:-/var/lib/ppiscale/mirror}
store=${PPISCALE_STORE:-/var/lib/ppiscale/store}
job=${PPISCALE_JOB:-$(dirname "$0")/nightly.toml}
if [ "$(date -u +%Y%m%d)" -lt 20270721 ]; then # when the wwPDB replaces the divided tree
    upstream=${PPISCALE_UPSTREAM-rsync://rsync.rcsb.org:33444/ftp_data/structures/divided/mmCIF/}
else
    upstream=${PPISCALE_UPSTREAM-rsync://rsync-beta.rcsb.org:32382/pdb_data/entries/}
fi

max_removed='' previous=''
for argument in "$@"; do
    if [ "$previous" = --max-removed ]; then max_removed=$argument; fi
    case $argument in --max-removed=*) max_removed=${argument#*=} ;; esac
    previous=$argument
done

fail() {
    echo "The sync from $upstream failed${1:+: $1}; the store is unchanged." >&2
    exit 10
}

ask() {
    rsync --timeout=600 --no-motd "$@"
}

count() {
    find "$1" -name '*.gz' ! -type d | wc -l
}

# check_losses LOST KNOWN. The rule is that of `ppiscale run`: 10%, at most 1,000, and 5 of a small mirror.
check_losses() {
    allowed=$(($2 / 2 < 5 ? $2 / 2 : 5))
    allowed=$(($2 / 10 > allowed ? $2 / 10 : allowed))
    allowed=$((allowed > 1000 ? 1000 : allowed < 1 ? 1 : allowed))
    [ "$1" -le "${max_removed:-$allowed}" ] ||
        fail "$1 of $2 files have disappeared from it. Nothing was deleted; to let them go, pass --max-removed $1"
}

# In the entry-level archive, the folders named by two characters hold one folder for each entry.
is_entry_level() {
    top=$(ask --list-only -- "$upstream") || fail
    for folder in $(printf '%s\n' "$top" | awk '/^d/ && $NF ~ /^[0-9a-z][0-9a-z]$/ { print $NF }'); do
        inside=$(ask --list-only -- "$upstream$folder/") || fail
        printf '%s\n' "$inside" | grep -q '^d.* pdb_[0-9a-z]\{8\}$' && return 0
        printf '%s\n' "$inside" | grep -q '\.gz$' && return 1
    done
    return 1
}

# sync_tree FOLDER [FILTER]...
sync_tree() {
    tree=$1
    shift
    # --times lets the run tell unchanged files.
    set -- --recursive --links --safe-links --times --delete-after "$@" -- "$upstream" "$tree/"
    mkdir -p "$tree" || fail
    # --max-delete alone would let an emptied upstream take that many files on every attempt.
    plan=$(ask --dry-run --existing --ignore-existing --info=del "$@") || fail
    check_losses "$(printf '%s\n' "$plan" | grep -c '^deleting .*\.gz$')" "$(count "$tree/")"
    ask --max-delete="$(printf '%s\n' "$plan" | grep -c '^deleting ')" "$@"
    case $? in
        0 | 24 | 25) ;; # upstream lost files after the plan was made; the next night sees to them
        *) fail ;;
    esac
}

if [ -n "$upstream" ]; then
    upstream=${upstream%/}/
    if is_entry_level; then
        sync_tree "$mirror/entries" --include='/*/' --include='/*/pdb_*/' --include='/*/pdb_*/structures/' \
            --include='/*/pdb_*/structures/pdb_????????.cif.gz' --exclude='*'
        # No longer synced, the divided tree would keep obsolete entries alive. A run skips hidden folders.
        if [ -d "$mirror/mmCIF" ]; then
            divided=$(count "$mirror/mmCIF/")
            check_losses $((divided - $(count "$mirror/entries/"))) "$divided"
            retired=$mirror/.mmCIF-until-$(date -u +%Y%m%dT%H%M%S)
            mv "$mirror/mmCIF" "$retired" || fail
            echo "The mirror is now $mirror/entries. You may delete the divided tree, which is in $retired."
        fi
    else
        sync_tree "$mirror/mmCIF"
    fi
fi

ppiscale run --config "$job" --store "$store" "$@" -- "$mirror"
case $? in
    0) ;;
    75) exit 75 ;;
    *) exit 11 ;;
esac

code=0
ppiscale compact --store "$store" || code=12
ppiscale changes --store "$store" || code=12
if [ -n "${PPISCALE_REPORT:-}" ]; then
    ppiscale report --store "$store" --out "$PPISCALE_REPORT" || code=12
fi
exit $code
