# A team server on PostgreSQL, with two workers. See docs/team.md.
x-feint: &feint
  build: .
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    db: {condition: service_healthy}
  environment:
    FEINT_DATABASE: postgres://feint@db/feint
    PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    FEINT_SECRET_KEY: ${FEINT_SECRET_KEY:?set FEINT_SECRET_KEY in .env, from openssl rand -hex 32}

services:
  server:
    <<: *feint
    command: [serve, --addr, "0.0.0.0:8000", --jobs, "0", --public-url, "${FEINT_URL:-http://127.0.0.1:8000}"]
    # Put a proxy with TLS in front of this port.
    ports: ["127.0.0.1:8000:8000"]
  worker:
    <<: *feint
    command: [worker, --public-url, "${FEINT_URL:-http://127.0.0.1:8000}"]
    deploy: {replicas: 2}
  db:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: feint
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [data:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, feint]
      interval: 2s
      retries: 30

volumes:
  data:
