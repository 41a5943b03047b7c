# The suite on one machine. `rocksense secrets` writes the .env that this file needs; see docs/operations.md.
name: rocksense

x-settings: &settings
  ROCKSENSE_HOST: 0.0.0.0
  ROCKSENSE_PORT: "8000"
  ROCKSENSE_DATABASE_URL: postgresql://rocksense:${POSTGRES_PASSWORD:?run rocksense secrets}@postgres:5432/rocksense
  ROCKSENSE_BROKER_URL: amqp://rocksense:${RABBITMQ_PASSWORD:?run rocksense secrets}@rabbitmq:5672//
  ROCKSENSE_S3_URL: http://minio:9000
  ROCKSENSE_S3_ACCESS_KEY: rocksense
  ROCKSENSE_S3_SECRET_KEY: ${MINIO_PASSWORD:?run rocksense secrets}
  ROCKSENSE_INTERNAL_TOKEN: ${ROCKSENSE_INTERNAL_TOKEN:?run rocksense secrets}

x-locked-down: &locked-down
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: [/tmp]

x-service: &service
  <<: *locked-down
  environment: *settings
  init: true
  restart: unless-stopped
  stop_grace_period: 60s
  depends_on:
    migrate: {condition: service_completed_successfully}
    rabbitmq: {condition: service_healthy}
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz', timeout=8)"]
    interval: 15s
    timeout: 10s
    start_period: 60s

services:
  gateway:
    <<: *service
    build: {context: ., dockerfile: deploy/Dockerfile, args: {EXTRA: gateway}}
    image: rocksense-gateway:0.1.0
    command: [rocksense, service, gateway]
    environment:
      <<: *settings
      ROCKSENSE_INGEST_URL: http://ingest:8000
      ROCKSENSE_TRAINER_URL: http://trainer:8000
      ROCKSENSE_FAILURE_URL: http://failure:8000
      ROCKSENSE_LIABILITY_URL: http://liability:8000
      ROCKSENSE_CRACK_URL: http://crack:8000
    ports: ["${ROCKSENSE_PUBLISH:-127.0.0.1:8000}:8000"]

  ingest:
    <<: *service
    build: {context: ., dockerfile: deploy/Dockerfile, args: {EXTRA: ingest}}
    image: rocksense-ingest:0.1.0
    command: [rocksense, service, ingest]

  features:
    <<: *service
    build: {context: ., dockerfile: deploy/Dockerfile, target: resnet, args: {EXTRA: features, TORCH_INDEX_URL: "${TORCH_INDEX_URL:-}"}}
    image: rocksense-features:0.1.0
    command: [rocksense, service, features]

  trainer:
    <<: *service
    build: {context: ., dockerfile: deploy/Dockerfile, args: {EXTRA: trainer}}
    image: rocksense-trainer:0.1.0
    command: [rocksense, service, trainer]

  failure:
    <<: *service
    build: {context: ., dockerfile: deploy/Dockerfile, args: {EXTRA: failure}}
    image: rocksense-failure:0.1.0
    command: [rocksense, service, failure]

  liability:
    <<: *service
    build: {context: ., dockerfile: deploy/Dockerfile, args: {EXTRA: liability}}
    image: rocksense-liability:0.1.0
    command: [rocksense, service, liability]

  crack:
    <<: *service
    build: {context: ., dockerfile: deploy/Dockerfile, target: resnet, args: {EXTRA: crack, TORCH_INDEX_URL: "${TORCH_INDEX_URL:-}"}}
    image: rocksense-crack:0.1.0
    command: [rocksense, service, crack]

  migrate:
    <<: *locked-down
    build: {context: ., dockerfile: deploy/Dockerfile, args: {EXTRA: suite}}
    image: rocksense-migrate:0.1.0
    command: [rocksense, migrate]
    environment:
      <<: *settings
      ROCKSENSE_ADMIN_KEY: ${ROCKSENSE_ADMIN_KEY:?run rocksense secrets}
    depends_on:
      postgres: {condition: service_healthy}
      minio: {condition: service_started}

  postgres:
    image: postgres:18.1
    restart: unless-stopped
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: rocksense
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run rocksense secrets}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, rocksense]
      interval: 5s
      retries: 24

  rabbitmq:
    image: rabbitmq:4.2.1
    hostname: rabbitmq  # Its data folder is named after the host.
    restart: unless-stopped
    environment:
      RABBITMQ_DEFAULT_USER: rocksense
      RABBITMQ_DEFAULT_PASS: ${RABBITMQ_PASSWORD:?run rocksense secrets}
      # At the default of 30 minutes, a longer job would cost its worker the connection.
      RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: -rabbit consumer_timeout 86400000
    volumes: ["rabbitmq:/var/lib/rabbitmq"]
    healthcheck:
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/5672"]
      interval: 5s
      retries: 24

  minio:
    # MinIO's own images are withdrawn. This is the community fork; any S3 server will do.
    image: ${MINIO_IMAGE:-pgsty/silo:RELEASE.2026-11-12T00-00-00Z}
    restart: unless-stopped
    command: [server, /data]
    environment:
      MINIO_ROOT_USER: rocksense
      MINIO_ROOT_PASSWORD: ${MINIO_PASSWORD:?run rocksense secrets}
      MINIO_UPDATE: "off"
      MINIO_BROWSER: "off"
      MINIO_CALLHOME_ENABLE: "off"
    volumes: ["minio:/data"]

volumes:
  postgres:
  rabbitmq:
  minio:
