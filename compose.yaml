# A hosted GeoPlace with HTTPS. Not tested: no Docker engine was at hand. See docs/hosting.md.
x-geoplace: &geoplace
  build: .
  init: true
  environment:
    ALLOWED_HOSTS: ${SITE:?the host name of the site}
    DATABASE_URL: postgresql://geoplace:${POSTGRES_PASSWORD:?letters and digits}@database/geoplace
    REDIS_URL: redis://broker
    EMAIL_URL: ${EMAIL_URL:-}
    EMAIL_FROM: ${EMAIL_FROM:-geoplace@localhost}
  volumes: [data:/data, cache:/cache, backups:/backups]

x-after-migration: &after-migration
  restart: unless-stopped
  depends_on:
    migrate: {condition: service_completed_successfully}
    broker: {condition: service_started}

services:
  migrate:
    <<: *geoplace
    command: [migrate]
    depends_on:
      database: {condition: service_healthy}
  web:
    <<: [*geoplace, *after-migration]
    # No port is published, so only the proxy can reach it.
    command: [serve, --host=0.0.0.0, --proxy=*]
  worker:
    <<: [*geoplace, *after-migration]
    command: [worker]
  proxy:
    image: caddy:2
    restart: unless-stopped
    command: [caddy, reverse-proxy, "--from=${SITE}", --to=web:8000]
    ports: ["80:80", "443:443"]
    volumes: [certificates:/data]
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: geoplace
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    # An error's detail and statement can quote a row.
    command: [postgres, -c, log_error_verbosity=terse, -c, log_min_error_statement=panic]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=geoplace]
      interval: 2s
      retries: 30
    volumes: [database:/var/lib/postgresql/data]
  broker:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]

volumes:
  backups:
  cache:
  certificates:
  data:
  database:
