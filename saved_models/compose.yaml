# `tictac export` updates this file until you edit it (d1d24074).
# Serves this folder: `docker compose up`. REST is on port 8501, and gRPC on 8500.
services:
  models:
    image: tensorflow/serving:2.19.1
    platform: linux/amd64 # The image has no other build.
    stop_signal: SIGKILL # It ignores SIGTERM, and has nothing to save.
    ports:
      - 127.0.0.1:8500:8500
      - 127.0.0.1:8501:8501
    volumes:
      - type: bind
        source: "."
        target: "/models"
        read_only: true
        bind: { create_host_path: false }
    command:
      - "--model_config_file=/models/models.config"
      - --model_config_file_poll_wait_seconds=10
      - --allow_version_labels_for_unavailable_models
      - --rest_api_enable_cors_support
