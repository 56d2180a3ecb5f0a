FROM python:3.13-slim-trixie
# pg_dump and pg_restore, for the backup and restore commands. Their version must not be older than the server's.
RUN apt-get update && apt-get install --yes --no-install-recommends postgresql-client && rm -rf /var/lib/apt/lists/*
RUN --mount=type=bind,target=/source pip install --no-cache-dir --constraint /source/requirements.txt /source
RUN useradd --create-home geoplace && install -d -o geoplace -m 700 /data /cache /backups
USER geoplace
ENV GEOPLACE_DATA=/data GEOPLACE_CACHE=/cache
ENTRYPOINT ["geoplace"]
