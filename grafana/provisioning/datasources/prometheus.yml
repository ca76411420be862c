apiVersion: 1
datasources:
  - name: Prometheus
    uid: prometheus
    type: prometheus
    access: proxy
    url: ${PROMETHEUS_URL}
    isDefault: true
    jsonData:
      # At least the scrape interval, or rates have too few samples and graphs stay empty.
      timeInterval: 30s
