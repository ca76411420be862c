# Alerts show on Alertmanager's page and go nowhere else. ../prometheus/alertmanager.yml mails each job's owner.
route:
  receiver: page-only
  group_by: [alertname, cluster, user]

receivers:
  - name: page-only
