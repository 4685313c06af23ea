# Not BUILD_FROM: older Supervisors would replace that with an image that has no Python.
# The base needs glibc 2.39 or newer, for orjson's wheel.
ARG BASE_IMAGE=python:3.15-slim-trixie
FROM ${BASE_IMAGE}

WORKDIR /app
COPY requirements.txt ./
# For a build by hand where the default package index is unreachable.
ARG PIP_INDEX_URL
# The base image has no bytecode for the standard library, which would slow every start.
RUN python3 -m pip install --no-cache-dir --no-deps --only-binary :all: --retries 8 --timeout 60 \
        --disable-pip-version-check --root-user-action ignore --requirement requirements.txt \
    && python3 -m compileall -q -j 0 -x '/(site-packages|test|idlelib|tkinter|turtledemo)/' \
        "$(python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')"

COPY run.sh ./
COPY vendor vendor
COPY hass_mcp hass_mcp
RUN chmod +x run.sh && python3 -m compileall -q .

# Liveness only: a restart would not bring back a peer that is down. The panel exists only in an add-on.
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s CMD test -z "$SUPERVISOR_TOKEN" || python3 -I -S -c \
    "import http.client as h; c = h.HTTPConnection('127.0.0.1', ${PANEL_PORT:-8099}); c.request('GET', '/health'); raise SystemExit(c.getresponse().status != 200)"

ENTRYPOINT ["/app/run.sh"]
