# From the root of the checkout: docker build -f deploy/Dockerfile -t ppiscale .
FROM python:3.14-slim

# Debian drops old versions from its archive, so a pinned package would soon stop the build.
# hadolint ignore=DL3008
RUN apt-get update && apt-get install --yes --no-install-recommends mmseqs2 rsync && rm -rf /var/lib/apt/lists/*

WORKDIR /opt/ppiscale
COPY pyproject.toml hatch_build.py README.md LICENSE ./
COPY ppiscale ppiscale
COPY jobs jobs
# Without npm the build leaves out Mol*, which only the dashboard needs. The versions are bounded in pyproject.toml.
# hadolint ignore=DL3013
RUN pip install --no-cache-dir ".[s3]" \
    && useradd --uid 1000 --create-home ppiscale \
    && install -d -o ppiscale /var/lib/ppiscale \
    && install -d -o ppiscale -m 700 /etc/ppiscale

USER 1000
WORKDIR /var/lib/ppiscale
ENV NUMBA_CACHE_DIR=/tmp/numba XDG_CACHE_HOME=/var/lib/ppiscale/cache
CMD ["/opt/ppiscale/jobs/nightly.sh"]
