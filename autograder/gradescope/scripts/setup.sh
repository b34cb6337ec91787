#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image. Add any other installs at the end.
set -euo pipefail
source=$(cd "$(dirname "$0")" && pwd)
[ -f "$source/requirements.txt" ] || source=/autograder/source
venv=$(dirname "$source")/venv

if ! python{{ python }} -m venv "$venv" 2>/dev/null; then
    # The image lacks the Python that the course was tested with, so uv fetches it.
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y python3-pip
    python3 -m pip install --target /opt/uv uv
    rm -rf "$venv"
    UV_PYTHON_INSTALL_DIR=/opt/python /opt/uv/bin/uv venv --seed --python {{ python }} "$venv"
fi
"$venv/bin/python" -m pip install -r "$source/requirements.txt"
packages=$("$venv/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
cp -r "$source/package/autograder" "$packages"
"$venv/bin/python" -m compileall -q "$packages/autograder"
chmod -R a+rX "$venv"
