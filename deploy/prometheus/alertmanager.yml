# Mails each job's owner, and the administrator about the cluster and the exporter. Replace example.org and the mail server.
global:
  smtp_smarthost: localhost:25
  smtp_from: slurm-alerts@example.org
  # For a relay on this host. Remove it for any other.
  smtp_require_tls: false

route:
  receiver: admin
  group_by: [alertname, cluster]
  routes:
    - matchers: ['severity="info"']
      receiver: nobody
    # SlurmJobArrayTimedOut counts an array's tasks when the last has ended.
    - matchers: ['alertname="SlurmJobTimedOut"', 'job_id=~".+_.+"']
      receiver: nobody
    - matchers: ['alertname=~"SlurmJob.+"']
      receiver: owner
      # The tasks of an array share array_job_id. Without instance, two exporters' alerts share a mail too.
      # With time_limit, a job that falls short of a raised limit starts a new group, and gets a new mail.
      group_by: [alertname, cluster, user, array_job_id, time_limit]
      # Short, because the job may not have long to live.
      group_wait: 30s
      # Each task that joins a group later would cause another mail after this long.
      group_interval: 1d
      repeat_interval: 4d
    # A rack's nodes fail within minutes of each other, and share one mail.
    - matchers: ['alertname=~"SlurmNode.+"']
      group_wait: 3m
      group_interval: 1h
      repeat_interval: 1d

inhibit_rules:
  # An alert outlasts its job by five minutes. No warning should be sent in that time.
  - source_matchers: ['alertname="SlurmJobEnded"']
    target_matchers:
      ['alertname=~"SlurmJob.+"', 'alertname!~"SlurmJob(Ended|(Array)?(TimedOut|OutOfMemory)|MemoryOverRequested)"']
    equal: [cluster, instance, job_id]
  # The owner of a job that hangs is told that, and nothing about its time limit.
  - source_matchers: ['alertname="SlurmJobStalled"']
    target_matchers: ['alertname=~"SlurmJob(.+TimeLimit|LikelyToTimeOut)"']
    equal: [cluster, instance, job_id]
  - source_matchers: ['alertname="SlurmJobArrayOutOfMemory"']
    target_matchers: ['alertname="SlurmJobOutOfMemory"']
    equal: [cluster, array_job_id]

receivers:
  - name: nobody

  - name: admin
    email_configs:
      - to: slurm-admin@example.org
        send_resolved: true

  - name: owner
    email_configs:
      - to: "{{ .GroupLabels.user }}@example.org"
        # A job's name is anyone's text, so it stays out of the headers, and the mail has no HTML part.
        headers:
          Subject: "Slurm job {{ .GroupLabels.array_job_id }}{{ with .GroupLabels.cluster }} on {{ . }}{{ end }}: {{ .CommonAnnotations.summary }}"
        html: ""
        text: |
          {{ range $index, $alert := .Alerts.Firing }}{{ if lt $index 10 }}{{ $alert.Annotations.description }}

          {{ end }}{{ end }}{{ if gt (len .Alerts.Firing) 10 }}These are 10 of {{ len .Alerts.Firing }} alerts for this array so far.

          {{ end }}More in slurm-progress-exporter's {{ .CommonAnnotations.runbook_url }}
