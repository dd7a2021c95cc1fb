# POSTGRES_PASSWORD=... TABLETRAIL_TOKEN=... docker compose up --build
name: tabletrail

x-tabletrail: &tabletrail
  build: .
  init: true
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    db:
      condition: service_healthy
  # On disk, since an export can be larger than memory.
  volumes: [/tmp]

x-database: &database
  TABLETRAIL_DB: postgresql://tabletrail@db/tabletrail
  # Apart from the URL, where some characters would need escapes.
  PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}

services:
  db:
    image: postgres:17
    # A site is published in one transaction, which locks each of its tables and indexes.
    command: [postgres, -c, max_locks_per_transaction=1024, -c, max_connections=200]
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: tabletrail
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
    volumes: ["data:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which the server that only sets up the database does not listen on.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=tabletrail]
      interval: 2s
      retries: 30

  web:
    <<: *tabletrail
    command: [serve, --host, 0.0.0.0, --no-worker]
    environment:
      <<: *database
      TABLETRAIL_TOKEN: ${TABLETRAIL_TOKEN:-}
    ports: ["127.0.0.1:8720:8720"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8720/healthz')"]
      start_period: 20s

  worker:
    <<: *tabletrail
    command: [worker]
    environment: *database
    stop_grace_period: 1m
    deploy:
      replicas: 2

volumes:
  data:
