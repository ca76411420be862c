global:
  scrape_interval: 30s
  evaluation_interval: 30s

rule_files:
  - alerts.yml
  - recording-rules.yml
  # For dashboards that were made for vpenso/prometheus-slurm-exporter:
  # - vpenso-names.yml

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["127.0.0.1:9093"]

scrape_configs:
  - job_name: slurm
    static_configs:
      # One entry for each cluster. Exporters that watch the same cluster share its label.
      - targets: ["127.0.0.1:10341"]
        labels:
          cluster: my-cluster
