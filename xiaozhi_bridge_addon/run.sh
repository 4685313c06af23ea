#!/bin/sh
# Starts the add-on. Under `docker run`, the arguments after the image's name are passed to the program.
set -eu
app_directory=$(cd "$(dirname "$0")" && pwd)
export PYTHONPATH="$app_directory:$app_directory/vendor"
exec python3 -m xiaozhi_bridge "$@"
