# Tableside for an always-on server or a NAS. compose.yaml adds HTTPS, and docs/hosting.md has the steps.
FROM python:3.14-slim

WORKDIR /opt/tableside
COPY pyproject.toml pins.txt README.md LICENSE CREDITS.md ./
COPY src src
COPY docs docs
RUN pip install --no-cache-dir --constraint pins.txt ".[discord,postgresql]"

# The tables, the host's password and the backups made before an upgrade are all kept in this volume.
RUN mkdir /data && chown 10001:10001 /data
VOLUME /data
WORKDIR /data
USER 10001:10001

ENV TABLESIDE_HOST=0.0.0.0 TABLESIDE_PORT=8000 TABLESIDE_DB=/data/tableside.db XDG_DATA_HOME=/data
EXPOSE 8000
HEALTHCHECK --start-period=60s --timeout=10s CMD python -c \
    "import httpx; httpx.get('http://127.0.0.1:$TABLESIDE_PORT/healthz', trust_env=False).raise_for_status()"
CMD ["tableside", "serve"]
