# Alerts show on Alertmanager's page and go nowhere else. ../prometheus/alertmanager.yml mails each job's owner.
route:
  receiver: page-only
  group_by: [alertname, cluster, user]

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
  - name: page-only
