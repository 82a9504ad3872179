# Settings come from .env beside this file. For PostgreSQL in place of SQLite, add to it:
#   COMPOSE_PROFILES=postgres
#   POSTGRES_PASSWORD=letters-and-digits

name: shopclerk

services:
  shopclerk:
    build: .
    restart: unless-stopped
    stop_grace_period: 90s
    ports:
      - 127.0.0.1:8000:8000
    env_file:
      - path: .env
        required: false
    environment:
      SHOPCLERK_HOME: /data
      SHOPCLERK_CACHE: /cache/shopclerk
      SHOPCLERK_DATABASE_URL: ${SHOPCLERK_DATABASE_URL:-${POSTGRES_PASSWORD:+postgresql+psycopg://shopclerk:${POSTGRES_PASSWORD}@postgres/shopclerk}}
      # A proxy on the host reaches the container from Docker's own network.
      FORWARDED_ALLOW_IPS: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
    volumes:
      - home:/data
      - cache:/cache
    depends_on:
      postgres:
        condition: service_healthy
        required: false

  postgres:
    image: postgres:17
    profiles: [postgres]
    restart: unless-stopped
    environment:
      POSTGRES_USER: shopclerk
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, shopclerk]
      interval: 5s
      retries: 12

volumes:
  home:
  cache:
  postgres:
