# shellcheck shell=bash
# Sourced by the other scripts. `set_up EXTRAS` leaves the shell in the checkout, with the project installed.
# PYTHON names the interpreter for a new virtual environment, and TABLETOP_VENV its folder (default: .venv).

CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." || exit
venv=${TABLETOP_VENV:-$PWD/.venv}

fail() {
  echo "$0: $1" >&2
  exit 2
}

is_new_enough() {
  "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
}

find_python() {
  local python candidates=(python3 python3.13 python3.12 python3.11 python3.14 python)
  [[ -z ${PYTHON:-} ]] || candidates=("$PYTHON")
  for python in "${candidates[@]}"; do
    is_new_enough "$python" && echo "$python" && return
  done
  python=$("${candidates[0]}" --version 2>&1) || python="not installed"
  fail "this needs Python 3.11 or newer, and ${candidates[0]} is $python: install one, or name it in PYTHON"
}

# make_venv FOLDER. It also mends one that an earlier run left half made.
make_venv() {
  local python
  is_new_enough "$1/bin/python" && "$1/bin/python" -m pip --version >/dev/null 2>&1 && return
  python=$(find_python) || exit
  "$python" -m venv "$1" || fail "could not make a virtual environment in $1 (Debian and Ubuntu need python3-venv)"
}

set_up() {
  local stamp=$venv/installed-$1.txt wanted
  wanted=$(pwd && cat pyproject.toml)
  if [[ ! -x $venv/bin/python || ! -f $stamp || $(<"$stamp") != "$wanted" ]]; then
    make_venv "$venv"
    echo "Installing the project and its libraries in $venv. This happens once, and takes a few minutes." >&2
    # The torch that the project is tested with, unless there is one already. Failing that, the next line picks one.
    "$venv/bin/python" -m pip show --quiet torch 2>/dev/null || "$venv/bin/python" -m pip install --quiet torch==2.13.0 || true
    "$venv/bin/python" -m pip install --quiet --editable ".[$1]" || fail "the installation failed"
    echo "$wanted" >"$stamp"
  fi
  export PATH=$venv/bin:$PATH
}
