# Start it with `make up`. Settings go in .env; docs/hosting.md lists them.

x-settings: &settings
  RAURAU_DATABASE_URL: postgresql://raurau:${POSTGRES_PASSWORD:?run `make up`, which makes one}@postgres/raurau
  RAURAU_REDIS_URL: redis://redis
  RAURAU_HOST: 0.0.0.0
  RAURAU_PUBLISHED_ON: ${RAURAU_HOST:-127.0.0.1}
  RAURAU_PORT: ${RAURAU_PORT:-8000}
  RAURAU_SANDBOX: docker
  RAURAU_CGROUP_ROOT: /host/cgroup
  RAURAU_HEALTH_FILE: /tmp/healthy
  # These are passed on if they are set.
  RAURAU_PUBLIC_URL:
  RAURAU_PROXIES:
  RAURAU_WEB_PROCESSES:
  RAURAU_PEOPLE_PER_ADDRESS:
  RAURAU_UPLOAD_MB:
  RAURAU_UNPACKED_MB:
  RAURAU_UPLOAD_FILES:
  RAURAU_SLOTS:
  RAURAU_RUN_SLOTS:
  RAURAU_BOT_MEMORY_MB:
  RAURAU_BOT_IMAGE:
  RAURAU_DOCKER_RUNTIME:
  RAURAU_LEASE_SECONDS:
  RAURAU_REST_ERROR:
  RAURAU_REST_GAMES:
  RAURAU_REPLAY_MB:
  RAURAU_VERBOSE:

x-service: &service
  restart: unless-stopped
  logging:
    driver: local

x-arena: &arena
  <<: *service
  build:
    context: .
    args:
      BASE_IMAGE: ${PYTHON_IMAGE:-python:3.11-slim}
  environment: *settings
  # Snap's Docker refuses init and no-new-privileges: install docker.io or docker-ce instead.
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 15s
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

x-often: &often
  interval: 3s
  timeout: 10s
  retries: 5
  start_period: 2m

x-touches-its-file: &touches-its-file
  <<: *often
  test: find /tmp/healthy -newermt '30 seconds ago' | grep -q .

services:
  postgres:
    <<: *service
    image: ${POSTGRES_IMAGE:-postgres:16}
    # Slots keep their connections until half are taken, and then connect for each use.
    command: [postgres, -c, max_connections=400]
    cpu_shares: 8192
    environment:
      POSTGRES_USER: raurau
      POSTGRES_DB: raurau
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
      # A place of our own, since the image's default differs from postgres:18 on.
      PGDATA: /var/lib/pgdata
    volumes:
      - database:/var/lib/pgdata
    healthcheck:
      <<: *often
      # Over TCP, since the first start answers on its socket before it is ready.
      test: pg_isready --host 127.0.0.1 --username raurau

  # It holds only wake-up calls and rate counts, so it needs no volume.
  redis:
    <<: *service
    image: ${REDIS_IMAGE:-redis:7}
    command: [redis-server, --save, "", --maxmemory, 64mb, --maxmemory-policy, allkeys-lru]
    healthcheck:
      <<: *often
      test: redis-cli ping

  migrate:
    <<: *arena
    command: raurau admin migrate
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  web:
    <<: *arena
    command: raurau web
    # People go before bots, whose containers have 1024 each.
    cpu_shares: 8192
    ports:
      - ${RAURAU_HOST:-127.0.0.1}:${RAURAU_PORT:-8000}:${RAURAU_PORT:-8000}
    healthcheck:
      <<: *often
      interval: 5s
      test: python -c "import urllib.request as web; web.urlopen('http://127.0.0.1:$$RAURAU_PORT/healthz')"

  scheduler:
    <<: *arena
    command: raurau scheduler
    healthcheck: *touches-its-file

  worker:
    <<: *arena
    command: raurau worker
    # Whoever holds the Docker socket is root on the host anyway, and its group differs by host.
    user: root
    # SELinux would keep it from the socket. Bots' containers keep their labels.
    security_opt: ["no-new-privileges:true", "label=disable"]
    volumes:
      - ${DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
      # The bots' CPU clocks are read from here.
      - /sys/fs/cgroup:/host/cgroup:ro
      # Locks, by which several workers share the slots that this machine has room for.
      - slots:/tmp/raurau-slots-0
    healthcheck:
      <<: *touches-its-file
      start_period: 10m # the first start builds the bot image

volumes:
  database:
  slots:
