# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Build from the top of the sources; see docs/guides/kubernetes.md.

FROM debian:12 AS packages
WORKDIR /src
COPY debian debian
RUN apt-get update && apt-get build-dep -y --no-install-recommends ./
COPY . .
RUN make O=/packages deb

# The host agent and the endpoints.
FROM debian:12-slim AS ina
RUN --mount=from=packages,source=/packages,target=/packages \
    apt-get update && \
    apt-get install -y --no-install-recommends /packages/ina-tools_*.deb /packages/libina1_*.deb && \
    rm -rf /var/lib/apt/lists/*
CMD ["inad"]

# The example job.
FROM ina AS ina-example
RUN apt-get update && \
    apt-get install -y --no-install-recommends python3-sklearn python3-torch && \
    rm -rf /var/lib/apt/lists/*
WORKDIR /example
COPY userspace/torch/ina_torch ina_torch
COPY examples/train_digits.py .
