# A GPU worker on another host. It reaches Redis and the API server through an SSH tunnel on its own
# loopback, and the snapshots through their bucket. docs/operations.md says how to set it up.
name: ethgraph-gpu-host

services:
  gpu-worker:
    image: ethgraph:gpu
    pull_policy: never
    build:
      context: ..
      dockerfile: docker/Dockerfile
      target: gpu
      args: {TORCH_CUDA: "${TORCH_CUDA:-cu130}"}
    user: ${RUN_AS:?set RUN_AS to UID:GID in .env}
    init: true
    command: [airflow, celery, worker, --queues, gpu, --concurrency, "1", --skip-serve-logs]
    network_mode: host
    env_file: airflow.env
    environment:
      AIRFLOW__CELERY__BROKER_URL: redis://:${REDIS_PASSWORD:?copy it from the main host}@127.0.0.1:${REDIS_PORT:-6379}/0
      AIRFLOW__CELERY__RESULT_BACKEND: redis://:${REDIS_PASSWORD}@127.0.0.1:${REDIS_PORT:-6379}/1
      AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://127.0.0.1:${AIRFLOW_PORT:-8080}/execution/
    volumes: [logs:/opt/airflow/logs, ./google:/opt/airflow/.config/gcloud:ro]
    gpus: all
    logging: {driver: local}
    restart: unless-stopped

volumes:
  logs:
