# shellcheck shell=sh
# Sourced by the other scripts: installs this checkout into .venv, with the extras named in $extras.
wanted=$(cat .python-version)

is_wanted() {
    "$1" -c 'import sys; sys.exit("%d.%d" % sys.version_info[:2] != sys.argv[1])' "$wanted" 2>/dev/null
}

find_python() {
    # Run, not only looked up: a version manager's shim is on PATH even where it would refuse.
    if is_wanted "python$wanted"; then
        echo "python$wanted"
        return
    fi
    uv=uv
    if ! command -v uv >/dev/null; then
        uv=.cache/uv/bin/uv
        [ -x $uv ] || { python3 -m venv .cache/uv && .cache/uv/bin/pip install --quiet uv; } >&2 || return
    fi
    $uv python find --system "$wanted" 2>/dev/null ||
        { $uv python install --no-bin "$wanted" >&2 && $uv python find --system "$wanted"; }
}

if ! is_wanted .venv/bin/python || [ ! -x .venv/bin/pip ]; then
    if ! python=$(find_python); then
        echo "ppiscale needs Python $wanted, and uv could not get it: put python$wanted on PATH." >&2
        exit 1
    fi
    "$python" -m venv --clear .venv
fi
.venv/bin/pip install --quiet --disable-pip-version-check --editable ".${extras:+[$extras]}"
PATH="$PWD/.venv/bin:$PATH"
