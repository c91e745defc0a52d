# Example rules, for a scrape job called accrete. docs/alerts.md explains the metrics.
groups:
  # Every node reports every model, so these take the max. /alerts has each one's details.
  - name: accrete-models
    rules:
      - alert: AccreteModelFailing
        expr: max by (model) (accrete_alert_firing{kind="failing"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Model {{ $labels.model }} has an error
      - alert: AccreteRequestsRefused
        expr: max by (model) (accrete_alert_firing{kind="refused"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Model {{ $labels.model }} refuses every request to a route
      - alert: AccreteBelowBaseline
        expr: max by (model) (accrete_alert_firing{kind="below_baseline"})
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Model {{ $labels.model }} predicts worse than a baseline
      - alert: AccreteFeedSilent
        expr: max by (model) (accrete_alert_firing{kind="silent"})
        labels: {severity: warning}
        annotations:
          summary: Model {{ $labels.model }} no longer gets rows
      - alert: AccreteDeadLetters
        expr: max by (model) (accrete_alert_firing{kind="dead_letters"})
        labels: {severity: warning}
        annotations:
          summary: Model {{ $labels.model }} was sent messages that it could not learn
      - alert: AccreteDrift
        expr: max by (model, column) (accrete_alert_firing{kind="drift"})
        for: 10m
        labels: {severity: info}
        annotations:
          summary: Column {{ $labels.column }} of model {{ $labels.model }} has changed
      - alert: AccreteLearningBehind
        expr: max by (model) (min_over_time(accrete_shard_lag_messages[15m])) > 1000
        labels: {severity: warning}
        annotations:
          summary: Model {{ $labels.model }} does not keep up with its log
      - alert: AccreteLabelsUnmatched
        expr: |
          max by (model) (increase(accrete_labels_total{outcome="unknown"}[1h]))
            > max by (model) (increase(accrete_labels_total{outcome=~"matched|reversed"}[1h])) + 100
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Most labels for model {{ $labels.model }} meet no prediction

  - name: accrete-nodes
    rules:
      - alert: AccreteNodeDown
        expr: up{job="accrete"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Node {{ $labels.instance }} cannot be scraped
      - alert: AccreteServerErrors
        expr: |
          sum by (instance) (rate(accrete_requests_total{code=~"5.."}[5m]))
            > 0.05 * sum by (instance) (rate(accrete_requests_total[5m]))
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Node {{ $labels.instance }} fails over 5% of its requests
      - alert: AccretePredictionsSlow
        expr: |
          histogram_quantile(0.99,
            sum by (instance, le) (rate(accrete_request_duration_seconds_bucket{route="predict"}[5m]))) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Node {{ $labels.instance }} takes over 250 ms for one prediction in 100
      - alert: AccreteTokensStale
        expr: accrete_tokens_stale == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: Node {{ $labels.instance }} cannot read its file of tokens, so the old ones still hold
      - alert: AccreteAuditNotStored
        expr: accrete_audit_waiting_events > 0 or increase(accrete_audit_dropped_events_total[1h]) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Node {{ $labels.instance }} cannot write the audit log
      - alert: AccreteWebhookFailing
        expr: accrete_webhook_waiting_notices > 0 and increase(accrete_webhook_failures_total[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Node {{ $labels.instance }} cannot deliver alerts to the webhook
