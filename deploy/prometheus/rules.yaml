# docs/alerts.md has a section for each alert. Gauges of shared state come from every replica, so they take `max`.
groups:
  # Each needs 20 events in its window, so that a quiet tenant's one mistake alerts nobody. They count the bad events,
  # because a series exists only after its first event, and a tenant with no good one must still alert.
  - name: agent-reach-ratios
    rules:
      - record: tenant:reach_unreached_calls:ratio15m
        expr: |
          sum by (tenant) (increase(reach_tool_calls_total{dimension="tool", status!="cancelled"}[15m]))
            / (sum by (tenant) (increase(reach_tool_calls_total{dimension!="permission", status!="cancelled"}[15m])) >= 20)
      - record: tenant:reach_first_try_misses:ratio1h
        expr: |
          sum by (tenant) (increase(reach_first_tries_total{outcome="miss"}[1h]))
            / (sum by (tenant) (increase(reach_first_tries_total[1h])) >= 20)
      - record: tenant:reach_wasted_steps:ratio15m
        expr: |
          sum by (tenant) (increase(reach_tool_calls_total{error=~"unknown_tool|invalid_arguments|idempotency_conflict|forbidden"}[15m]))
            / (sum by (tenant) (increase(reach_tool_calls_total[15m])) >= 20)
      - record: tenant_dimension:reach_failures:ratio15m
        expr: |
          sum by (tenant, dimension) (increase(reach_requests_total{dimension!="", status!="cancelled"}[15m]))
            / on (tenant) group_left () (sum by (tenant) (increase(reach_requests_total[15m])) >= 20)

  - name: agent-reach-alerts
    rules:
      - alert: ReachToolReachLow
        expr: 1 - tenant:reach_unreached_calls:ratio15m < 0.9
        for: 10m
        labels: { severity: page }
        annotations:
          summary: 'Only {{ $value | humanizePercentage }} of the calls of {{ $labels.tenant }} reach their tool.'
          runbook: docs/alerts.md#reachtoolreachlow
      - alert: ReachFirstTryHitsLow
        expr: 1 - tenant:reach_first_try_misses:ratio1h < 0.8
        for: 30m
        labels: { severity: ticket }
        annotations:
          summary: 'Only {{ $value | humanizePercentage }} of the asks of {{ $labels.tenant }} find the right domain at the first try.'
          runbook: docs/alerts.md#reachfirsttryhitslow
      - alert: ReachWastedStepsHigh
        expr: tenant:reach_wasted_steps:ratio15m > 0.1
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: '{{ $value | humanizePercentage }} of the calls of {{ $labels.tenant }} could never have run.'
          runbook: docs/alerts.md#reachwastedstepshigh
      - alert: ReachRoutingDegraded
        expr: |
          sum by (tenant, lacking) (increase(reach_decisions_total{lacking!=""}[5m])) > 0
          or label_replace(
            sum by (tenant) (increase(reach_searches_total{degraded="true"}[5m])) > 0, "lacking", "embeddings", "", "")
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: '{{ $labels.tenant }} is routed without {{ $labels.lacking }}.'
          runbook: docs/alerts.md#reachroutingdegraded
      - alert: ReachFailuresHigh
        expr: tenant_dimension:reach_failures:ratio15m > 0.2
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: '{{ $value | humanizePercentage }} of the requests of {{ $labels.tenant }} fail in the {{ $labels.dimension }} dimension.'
          runbook: docs/alerts.md#reachfailureshigh
      - alert: ReachDeliveryFailing
        expr: |
          sum by (tenant, channel) (increase(reach_deliveries_total{outcome="failed"}[15m]))
            / sum by (tenant, channel) (increase(reach_deliveries_total[15m])) > 0.2
          and sum by (tenant, channel) (increase(reach_deliveries_total{outcome="failed"}[15m])) >= 3
        for: 5m
        labels: { severity: page }
        annotations:
          summary: '{{ $value | humanizePercentage }} of the sends on the channel {{ $labels.channel }} of {{ $labels.tenant }} fail.'
          runbook: docs/alerts.md#reachdeliveryfailing
      - alert: ReachUnknownWrites
        expr: max by (tenant) (reach_unresolved_oldest_age_seconds) > 900
        labels: { severity: page }
        annotations:
          summary: 'A write of {{ $labels.tenant }} has been unknown for {{ $value | humanizeDuration }}.'
          runbook: docs/alerts.md#reachunknownwrites
      - alert: ReachApprovalWaiting
        expr: max by (tenant) (reach_approval_oldest_age_seconds) > 1800
        labels: { severity: ticket }
        annotations:
          summary: 'An approval of {{ $labels.tenant }} has waited for {{ $value | humanizeDuration }}.'
          runbook: docs/alerts.md#reachapprovalwaiting
      # An open breaker lets a trial call through every 30 s, and is not reported until that has failed.
      - alert: ReachBreakerOpen
        expr: max by (tenant, breaker) (max_over_time(reach_breaker_open[2m])) > 0
        for: 5m
        labels: { severity: page }
        annotations:
          summary: 'The breaker {{ $labels.breaker }} of {{ $labels.tenant }} keeps opening.'
          runbook: docs/alerts.md#reachbreakeropen
      - alert: ReachBackendDown
        expr: max by (tenant, backend) (reach_backend_down) > 0
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: 'The backend {{ $labels.backend }} of {{ $labels.tenant }} fails its health probes.'
          runbook: docs/alerts.md#reachbackenddown
      - alert: ReachQuotaNearlyUsed
        expr: max by (tenant, rule) (reach_quota_used_ratio) > 0.8
        labels: { severity: ticket }
        annotations:
          summary: '{{ $labels.tenant }} has used {{ $value | humanizePercentage }} of {{ $labels.rule }}.'
          runbook: docs/alerts.md#reachquotanearlyused
      - alert: ReachLagHigh
        expr: max by (group, topic) (reach_consumer_lag) > 1000
        for: 10m
        labels: { severity: page }
        annotations:
          summary: '{{ $value }} records of {{ $labels.topic }} are unfinished.'
          runbook: docs/alerts.md#reachlaghigh
      # `increase` alone misses a series' first event. The hour is so that a missed scrape doesn't make a series new.
      - alert: ReachDeadLetters
        expr: |
          sum by (topic, reason) (
            (reach_dead_letters_total unless last_over_time(reach_dead_letters_total[1h] offset 15m))
            or increase(reach_dead_letters_total[15m])
          ) > 0
        labels: { severity: ticket }
        annotations:
          summary: 'Records were set aside in {{ $labels.topic }}: {{ $labels.reason }}.'
          runbook: docs/alerts.md#reachdeadletters
      - alert: ReachServiceMissing
        expr: |
          absent(reach_service_running{service="gateway"})
          or absent(reach_service_running{service="router"})
          or absent(reach_service_running{service="permission"})
          or absent(reach_service_running{service="executor"})
          or absent(reach_service_running{service="memory"})
          or absent(reach_service_running{service="delivery"})
        for: 2m
        labels: { severity: page }
        annotations:
          summary: 'No process of the {{ $labels.service }} service can be scraped.'
          runbook: docs/alerts.md#reachservicemissing
      - alert: ReachNotReady
        expr: max by (instance) (reach_failing_checks > 0 or reach_reading_failed > 0)
        for: 5m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.instance }} can't use a server that it needs."
          runbook: docs/alerts.md#reachnotready
