#!/bin/sh
# One night's work: sync the mirror, run the job, compact the store and report.
#
#   PPISCALE_MIRROR    the mirror's folder                      [/var/lib/ppiscale/mirror]
#   PPISCALE_STORE     the store's folder or URL                [/var/lib/ppiscale/store]
#   PPISCALE_JOB       the job file, for every other option     [nightly.toml beside this script]
#   PPISCALE_UPSTREAM  what rsync copies; empty to skip rsync   [the RCSB's divided mmCIF tree]
#   PPISCALE_REPORT    an HTML file for the night's summary     [none]
#
# Arguments are passed on to `ppiscale run`.
# Exit codes: 0 published (entries may have failed), 10 the sync failed, 11 the run failed,
# 12 published but compaction or the report failed, 75 another writer holds the store.
set -u

mirror=${PPISCALE_MIRROR:-/var/lib/ppiscale/mirror}
store=${PPISCALE_STORE:-/var/lib/ppiscale/store}
job=${PPISCALE_JOB:-$(dirname "$0")/nightly.toml}
upstream=${PPISCALE_UPSTREAM-rsync://rsync.rcsb.org:33444/ftp_data/structures/divided/mmCIF/}

if [ -n "$upstream" ]; then
    # --times lets the run tell unchanged files. --max-delete stops an emptied upstream from emptying us.
    mkdir -p "$mirror/mmCIF" &&
        rsync --recursive --links --times --delete-after --max-delete=1000 --timeout=600 --no-motd \
            -- "${upstream%/}/" "$mirror/mmCIF/"
    case $? in
        0 | 24) ;; # 24: a file vanished upstream during the transfer
        *) echo "The sync from $upstream failed; the store is unchanged." >&2; exit 10 ;;
    esac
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
