# For `promtool test rules`. Each test has series that must alert, and series beside them that must not.
rule_files: [rules.yaml]
tests:
  - interval: 1m
    input_series:
      - { series: 'reach_tool_calls_total{tenant="acme", status="succeeded"}', values: 0+8x70 }
      - { series: 'reach_tool_calls_total{tenant="acme", status="failed", dimension="tool"}', values: 0+2x70 }
      - { series: 'reach_tool_calls_total{tenant="fine", status="succeeded"}', values: 0+19x70 }
      - { series: 'reach_tool_calls_total{tenant="fine", status="failed", dimension="tool"}', values: 0+1x70 }
      - { series: 'reach_tool_calls_total{tenant="fine", status="rejected", dimension="permission"}', values: 0+50x70 }
      - { series: 'reach_tool_calls_total{tenant="fine", status="cancelled", dimension="tool"}', values: 0+50x70 }
      - { series: 'reach_tool_calls_total{tenant="quiet", status="failed", dimension="tool"}', values: 0+1x70 }
      - { series: 'reach_tool_calls_total{tenant="dark", status="failed", dimension="tool"}', values: 0+5x70 }
    alert_rule_test:
      - alertname: ReachToolReachLow
        eval_time: 1h
        exp_alerts:
          - exp_labels: { tenant: acme, severity: page }
            exp_annotations:
              summary: 'Only 80% of the calls of acme reach their tool.'
              runbook: docs/alerts.md#reachtoolreachlow
          - exp_labels: { tenant: dark, severity: page }
            exp_annotations:
              summary: 'Only 0% of the calls of dark reach their tool.'
              runbook: docs/alerts.md#reachtoolreachlow

  - interval: 1m
    input_series:
      - { series: 'reach_first_tries_total{tenant="acme", outcome="hit"}', values: 0+3x70 }
      - { series: 'reach_first_tries_total{tenant="acme", outcome="miss"}', values: 0+1x70 }
      - { series: 'reach_first_tries_total{tenant="fine", outcome="hit"}', values: 0+9x70 }
      - { series: 'reach_first_tries_total{tenant="fine", outcome="miss"}', values: 0+1x70 }
    alert_rule_test:
      - alertname: ReachFirstTryHitsLow
        eval_time: 1h
        exp_alerts:
          - exp_labels: { tenant: acme, severity: ticket }
            exp_annotations:
              summary: 'Only 75% of the asks of acme find the right domain at the first try.'
              runbook: docs/alerts.md#reachfirsttryhitslow

  - interval: 1m
    input_series:
      - { series: 'reach_tool_calls_total{tenant="acme", status="succeeded"}', values: 0+8x70 }
      - { series: 'reach_tool_calls_total{tenant="acme", error="invalid_arguments"}', values: 0+2x70 }
      - { series: 'reach_tool_calls_total{tenant="fine", error="timeout"}', values: 0+19x70 }
      - { series: 'reach_tool_calls_total{tenant="fine", error="unknown_tool"}', values: 0+1x70 }
    alert_rule_test:
      - alertname: ReachWastedStepsHigh
        eval_time: 1h
        exp_alerts:
          - exp_labels: { tenant: acme, severity: ticket }
            exp_annotations:
              summary: '20% of the calls of acme could never have run.'
              runbook: docs/alerts.md#reachwastedstepshigh

  - interval: 1m
    input_series:
      - { series: 'reach_decisions_total{tenant="acme", lacking="model"}', values: 0+1x70 }
      - { series: 'reach_searches_total{tenant="acme", degraded="true"}', values: 0+1x70 }
      - { series: 'reach_decisions_total{tenant="fine"}', values: 0+1x70 }
      - { series: 'reach_searches_total{tenant="fine", degraded="false"}', values: 0+1x70 }
    alert_rule_test:
      - alertname: ReachRoutingDegraded
        eval_time: 1h
        exp_alerts:
          - exp_labels: { tenant: acme, lacking: model, severity: ticket }
            exp_annotations:
              summary: 'acme is routed without model.'
              runbook: docs/alerts.md#reachroutingdegraded
          - exp_labels: { tenant: acme, lacking: embeddings, severity: ticket }
            exp_annotations:
              summary: 'acme is routed without embeddings.'
              runbook: docs/alerts.md#reachroutingdegraded

  - interval: 1m
    input_series:
      - { series: 'reach_requests_total{tenant="acme", status="succeeded"}', values: 0+6x70 }
      - { series: 'reach_requests_total{tenant="acme", dimension="data"}', values: 0+3x70 }
      - { series: 'reach_requests_total{tenant="acme", dimension="output"}', values: 0+1x70 }
    alert_rule_test:
      - alertname: ReachFailuresHigh
        eval_time: 1h
        exp_alerts:
          - exp_labels: { tenant: acme, dimension: data, severity: ticket }
            exp_annotations:
              summary: '30% of the requests of acme fail in the data dimension.'
              runbook: docs/alerts.md#reachfailureshigh

  - interval: 1m
    input_series:
      - { series: 'reach_deliveries_total{tenant="acme", channel="sms", outcome="failed"}', values: 0+1x70 }
      - { series: 'reach_deliveries_total{tenant="acme", channel="sms", outcome="ok"}', values: 0+1x70 }
      - { series: 'reach_deliveries_total{tenant="acme", channel="mail", outcome="failed"}', values: 0+1x70 }
      - { series: 'reach_deliveries_total{tenant="acme", channel="mail", outcome="ok"}', values: 0+9x70 }
    alert_rule_test:
      - alertname: ReachDeliveryFailing
        eval_time: 1h
        exp_alerts:
          - exp_labels: { tenant: acme, channel: sms, severity: page }
            exp_annotations:
              summary: '50% of the sends on the channel sms of acme fail.'
              runbook: docs/alerts.md#reachdeliveryfailing

  - interval: 1m
    input_series:
      - { series: 'reach_unresolved_oldest_age_seconds{tenant="acme", instance="a"}', values: 1200x70 }
      - { series: 'reach_unresolved_oldest_age_seconds{tenant="acme", instance="b"}', values: 1200x70 }
      - { series: 'reach_unresolved_oldest_age_seconds{tenant="fine"}', values: 60x70 }
    alert_rule_test:
      - alertname: ReachUnknownWrites
        eval_time: 1h
        exp_alerts:
          - exp_labels: { tenant: acme, severity: page }
            exp_annotations:
              summary: 'A write of acme has been unknown for 20m 0s.'
              runbook: docs/alerts.md#reachunknownwrites

  - interval: 1m
    input_series:
      - { series: 'reach_approval_oldest_age_seconds{tenant="acme"}', values: 2400x70 }
      - { series: 'reach_approval_oldest_age_seconds{tenant="fine"}', values: 600x70 }
    alert_rule_test:
      - alertname: ReachApprovalWaiting
        eval_time: 1h
        exp_alerts:
          - exp_labels: { tenant: acme, severity: ticket }
            exp_annotations:
              summary: 'An approval of acme has waited for 40m 0s.'
              runbook: docs/alerts.md#reachapprovalwaiting

  - interval: 1m
    input_series:
      - { series: 'reach_breaker_open{tenant="acme", breaker="backend/shop"}', values: _x53 1 stale 1 stale 1 stale 1 }
      - { series: 'reach_breaker_open{tenant="fine", breaker="backend/shop"}', values: _x58 1 stale }
    alert_rule_test:
      - alertname: ReachBreakerOpen
        eval_time: 1h
        exp_alerts:
          - exp_labels: { tenant: acme, breaker: backend/shop, severity: page }
            exp_annotations:
              summary: 'The breaker backend/shop of acme keeps opening.'
              runbook: docs/alerts.md#reachbreakeropen

  - interval: 1m
    input_series:
      - { series: 'reach_backend_down{tenant="acme", backend="shop"}', values: 1x70 }
      - { series: 'reach_backend_down{tenant="fine", backend="shop"}', values: _x58 1 1 1 }
    alert_rule_test:
      - alertname: ReachBackendDown
        eval_time: 1h
        exp_alerts:
          - exp_labels: { tenant: acme, backend: shop, severity: ticket }
            exp_annotations:
              summary: 'The backend shop of acme fails its health probes.'
              runbook: docs/alerts.md#reachbackenddown

  - interval: 1m
    input_series:
      - { series: 'reach_quota_used_ratio{tenant="acme", rule="budgets.credits"}', values: 0.9x70 }
      - { series: 'reach_quota_used_ratio{tenant="fine", rule="budgets.credits"}', values: 0.7x70 }
    alert_rule_test:
      - alertname: ReachQuotaNearlyUsed
        eval_time: 1h
        exp_alerts:
          - exp_labels: { tenant: acme, rule: budgets.credits, severity: ticket }
            exp_annotations:
              summary: 'acme has used 90% of budgets.credits.'
              runbook: docs/alerts.md#reachquotanearlyused

  - interval: 1m
    input_series:
      - { series: 'reach_consumer_lag{group="g", topic="slow"}', values: 5000x70 }
      - { series: 'reach_consumer_lag{group="g", topic="fine", instance="a"}', values: 900x70 }
      - { series: 'reach_consumer_lag{group="g", topic="fine", instance="b"}', values: 900x70 }
    alert_rule_test:
      - alertname: ReachLagHigh
        eval_time: 1h
        exp_alerts:
          - exp_labels: { group: g, topic: slow, severity: page }
            exp_annotations:
              summary: '5000 records of slow are unfinished.'
              runbook: docs/alerts.md#reachlaghigh

  - interval: 1m
    input_series:
      - { series: 'reach_dead_letters_total{topic="first", reason="forbidden"}', values: _x55 1x10 }
      - { series: 'reach_dead_letters_total{topic="again", reason="forbidden"}', values: 1x55 2x10 }
      - { series: 'reach_dead_letters_total{topic="long-ago", reason="forbidden"}', values: 3x70 }
      - { series: 'reach_dead_letters_total{topic="missed-scrapes", reason="forbidden"}', values: 3x43 stale _x2 3x20 }
    alert_rule_test:
      - alertname: ReachDeadLetters
        eval_time: 1h
        exp_alerts:
          - exp_labels: { topic: first, reason: forbidden, severity: ticket }
            exp_annotations:
              summary: 'Records were set aside in first: forbidden.'
              runbook: docs/alerts.md#reachdeadletters
          - exp_labels: { topic: again, reason: forbidden, severity: ticket }
            exp_annotations:
              summary: 'Records were set aside in again: forbidden.'
              runbook: docs/alerts.md#reachdeadletters

  - interval: 1m
    input_series:
      - { series: 'reach_service_running{service="gateway"}', values: 1x70 }
      - { series: 'reach_service_running{service="router"}', values: 1x70 }
      - { series: 'reach_service_running{service="permission"}', values: 1x70 }
      - { series: 'reach_service_running{service="memory"}', values: 1x70 }
      - { series: 'reach_service_running{service="delivery"}', values: 1x70 }
    alert_rule_test:
      - alertname: ReachServiceMissing
        eval_time: 1h
        exp_alerts:
          - exp_labels: { service: executor, severity: page }
            exp_annotations:
              summary: 'No process of the executor service can be scraped.'
              runbook: docs/alerts.md#reachservicemissing

  - interval: 1m
    input_series:
      - { series: 'reach_failing_checks{instance="a"}', values: 1x70 }
      - { series: 'reach_reading_failed{instance="b", source="lag"}', values: 1x70 }
      - { series: 'reach_failing_checks{instance="c"}', values: 0x70 }
      - { series: 'reach_reading_failed{instance="c", source="lag"}', values: 0x70 }
    alert_rule_test:
      - alertname: ReachNotReady
        eval_time: 1h
        exp_alerts:
          - exp_labels: { instance: a, severity: page }
            exp_annotations:
              summary: "a can't use a server that it needs."
              runbook: docs/alerts.md#reachnotready
          - exp_labels: { instance: b, severity: page }
            exp_annotations:
              summary: "b can't use a server that it needs."
              runbook: docs/alerts.md#reachnotready
