#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image. Add any other installs at the end.
set -euo pipefail
source=$(cd "$(dirname "$0")" && pwd)
[ -f "$source/requirements.txt" ] || source=/autograder/source
root=$(dirname "$source")
venv=$root/venv

if ! python{{ python }} -m venv "$venv" 2>/dev/null; then
    # The image lacks the Python that the course was tested with, so it comes from conda-forge.
    if ! python3 -m pip --version >/dev/null 2>&1; then
        apt-get update
        DEBIAN_FRONTEND=noninteractive apt-get install -y python3-pip
    fi
    python3 -m pip install --target "$root/rattler" "py-rattler==0.30.*"
    rm -rf "$venv"
    PYTHONPATH="$root/rattler" python3 - "$venv" <<'END'
import asyncio, os, sys
from rattler import VirtualPackage, install, solve

async def main():
    wanted = ["python={{ python }}", "pip"]
    packages = await solve(["conda-forge"], wanted, virtual_packages=VirtualPackage.detect())
    await install(packages, sys.argv[1], show_progress=False)
    os._exit(0)  # its threads can outlive the interpreter

asyncio.run(main())
END
    rm -rf "$root/rattler"
fi

"$venv/bin/python" -m pip install -r "$source/requirements.txt"
packages=$("$venv/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
cp -r "$source/package/autograder" "$packages"
"$venv/bin/python" -m compileall -q "$packages/autograder"
chmod -R a+rX "$venv"
