# Sourced by scripts/run and scripts/test. Makes .venv, and installs or names missing libraries.

root=$(cd "$(dirname "$0")/.." && pwd)
venv=$root/.venv

# Each is a library or program, and the Debian package that holds it.
window_needs="libEGL.so.1:libegl1 libGL.so.1:libgl1 libGLX_mesa.so.0:libglx-mesa0
libglib-2.0.so.0:libglib2.0-0 libdbus-1.so.3:libdbus-1-3 libfontconfig.so.1:libfontconfig1
libxkbcommon-x11.so.0:libxkbcommon-x11-0 libxcb-cursor.so.0:libxcb-cursor0
libxcb-icccm.so.4:libxcb-icccm4 libxcb-keysyms.so.1:libxcb-keysyms1
libxcb-shape.so.0:libxcb-shape0 libxcb-randr.so.0:libxcb-randr0"
test_needs="Xvfb:xvfb xauth:xauth xdotool:xdotool"

ensure_system_packages() {
    [ "$(uname)" = Linux ] || return 0
    libraries=$(PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null) || return 0
    missing=
    for need in "$@"; do
        case $libraries in *"${need%:*} "*) continue ;; esac
        command -v "${need%:*}" >/dev/null || missing="$missing ${need#*:}"
    done
    [ -n "$missing" ] || return 0
    install="apt-get update && apt-get install -y --no-install-recommends$missing"
    if [ "$(id -u)" = 0 ]; then as_root=; else as_root="sudo -n"; fi
    echo "Installing$missing" >&2
    $as_root env DEBIAN_FRONTEND=noninteractive sh -c "$install" >/dev/null 2>&1 && return 0
    echo "That did not work. On Debian or Ubuntu, run: sudo sh -c '$install'" >&2
    return 1
}

# The argument is "" or "[dev]". A stamp skips the install until the pinned versions change.
ensure_environment() {
    stamp=$venv/installed-$({ echo "$root"; cat "$root/pyproject.toml" "$root/scripts/constraints.txt"; } | cksum | cut -d' ' -f1)
    [ -e "$stamp$1" ] || [ -e "$stamp[dev]" ] && return 0
    echo "Setting up $venv" >&2
    if [ ! -x "$venv/bin/uv" ]; then
        for python in python3 python3.13 python3.12 python3.11 none; do
            "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
        done
        if [ "$python" = none ]; then
            echo "facegui needs Python 3.11 or newer." >&2
            exit 1
        fi
        if ! "$python" -m venv --clear "$venv" >&2; then
            ensure_system_packages ensurepip:python3-venv
            "$python" -m venv --clear "$venv"
        fi
        "$venv/bin/python" -m pip install --quiet --disable-pip-version-check uv >&2
    fi
    (cd "$root" && "$venv/bin/uv" pip install --quiet --python "$venv/bin/python" \
        --compile-bytecode --constraints scripts/constraints.txt --editable ".$1") >&2
    "$venv/bin/python" -m compileall -q "$root/facegui" >&2
    touch "$stamp$1"
}
