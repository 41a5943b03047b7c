# Every service's image. EXTRA names the service; the two that run ResNet build with `--target resnet`.
FROM python:3.11.14-slim-bookworm AS base
ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 PIP_CONSTRAINT=/opt/constraints.txt
RUN useradd --uid 10001 --user-group --no-create-home rocksense
COPY constraints.txt /opt/constraints.txt

FROM base AS wheel
COPY pyproject.toml README.md LICENSE /src/
COPY shared /src/shared
COPY services /src/services
RUN pip wheel --no-deps --wheel-dir /wheel /src

FROM base AS runtime
# The root file system can be read-only: all that a service writes goes under /tmp.
ENV HOME=/tmp NUMBA_CACHE_DIR=/tmp/numba MPLCONFIGDIR=/tmp/matplotlib ROCKSENSE_HOST=0.0.0.0
WORKDIR /tmp
EXPOSE 8000

FROM runtime AS resnet
# PyTorch's CPU index, from its installation page, saves about 5 GB. Without it the CUDA build is installed.
ARG TORCH_INDEX_URL
RUN pip install ${TORCH_INDEX_URL:+--index-url "$TORCH_INDEX_URL"} --no-deps torch torchvision
ARG EXTRA
RUN --mount=from=wheel,source=/wheel,target=/wheel pip install "$(echo /wheel/*.whl)[${EXTRA:?name a service}]"
# The weights are fetched now, because a mine's network is closed.
ENV HF_HOME=/opt/huggingface
RUN rocksense crack weights && chmod -R a+rX /opt/huggingface
USER 10001

FROM runtime AS plain
ARG EXTRA
# The gateway draws figures, and Chinese ones need a font.
RUN [ "$EXTRA" != gateway ] || (apt-get update && apt-get install --yes --no-install-recommends fonts-wqy-zenhei \
    && rm -r /var/lib/apt/lists)
RUN --mount=from=wheel,source=/wheel,target=/wheel pip install "$(echo /wheel/*.whl)[${EXTRA:?name a service}]"
USER 10001
