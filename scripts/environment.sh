# shellcheck shell=sh
# Sourced by the other scripts: installs this checkout into .venv, with the extras named in $extras.
if [ ! -x .venv/bin/pip ]; then "${PYTHON:-python3}" -m venv .venv; fi
.venv/bin/pip install --quiet --disable-pip-version-check --editable ".${extras:+[$extras]}"
PATH="$PWD/.venv/bin:$PATH"
