apiVersion: v1
kind: Service
metadata:
  name: slurm-progress-exporter
  labels:
    app.kubernetes.io/name: slurm-progress-exporter
spec:
  selector:
    app.kubernetes.io/name: slurm-progress-exporter
  ports:
    - name: metrics
      port: 10341
      targetPort: metrics
