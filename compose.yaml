# Not built yet: no container engine was available where this was written. See docs/deploy.md.
services:
  proxy:
    build:
      context: .
      args:
        EXTRAS: postgres
    ports:
      - "127.0.0.1:8787:8787"
    environment:
      COATCHECK_CLIENT_KEYS__APP: ${CLIENT_KEY:?make one with openssl rand -hex 24}
      COATCHECK_MASTER_KEY: ${MASTER_KEY:?make one with openssl rand -base64 32, and keep it}
      COATCHECK_DATABASE_URL: postgresql://coatcheck:${DATABASE_PASSWORD:?make one with openssl rand -hex 24}@database/coatcheck
      COATCHECK_SHUTDOWN_SECONDS: 590 # just under stop_grace_period
    volumes:
      - data:/data
    depends_on:
      database:
        condition: service_healthy
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8787/healthz')"]
    stop_grace_period: 10m # open streams finish first
    restart: unless-stopped

  database:
    image: pgvector/pgvector:pg17
    environment:
      POSTGRES_USER: coatcheck
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?make one with openssl rand -hex 24}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, coatcheck]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  data:
  database:
