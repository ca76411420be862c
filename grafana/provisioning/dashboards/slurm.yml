apiVersion: 1
providers:
  - name: slurm-progress-exporter
    folder: Slurm
    type: file
    options:
      path: /var/lib/grafana/dashboards
