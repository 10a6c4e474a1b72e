# Alerts for planes that Prometheus scrapes as the job "monoplane". See docs/monitoring.md.
groups:
  - name: monoplane
    rules:
      - alert: MonoplaneDown
        expr: max by (job) (up{job="monoplane"}) == 0 or absent(up{job="monoplane"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No Monoplane answers, so no change is made and no drift is undone.
          description: Start it, or read its log.

      - alert: MonoplaneHasNoLeader
        expr: max by (job) (monoplane_leader{job="monoplane"}) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica runs the controllers.
          description: Read the replicas' logs. Another controller may hold the lease.

      # An Operation that gave up stays as a record, and would keep this firing.
      - alert: MonoplaneObjectsFailed
        expr: sum by (group, kind) (monoplane_objects{job="monoplane", state="failed", kind!="Operation"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} of kind {{ $labels.kind }} cannot go on without a person."
          description: Run `monoplane why` on one that has the condition Stalled.

      - alert: MonoplaneObjectsStuck
        expr: sum by (group, kind, state) (monoplane_objects{job="monoplane", state=~"in_progress|deleting"}) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} of kind {{ $labels.kind }} are {{ $labels.state }}, and that number has not been zero for an hour."
          description: Run `monoplane why` on one, and see whether `monoplane approvals` has something waiting.

      - alert: MonoplaneReconcilesFail
        expr: |
          sum by (controller) (rate(monoplane_reconcile_total{job="monoplane", result="error"}[10m]))
            / sum by (controller) (rate(monoplane_reconcile_total{job="monoplane"}[10m])) > 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Most reconciles of {{ $labels.controller }} fail."
          description: The condition Synced of its objects has the error. Look for expired credentials or a server that is away.

      - alert: MonoplaneFunctionUnreachable
        expr: sum by (function_name) (rate(function_run_function_response_total{job="monoplane", grpc_code!="OK"}[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Calls to {{ $labels.function_name }} end without an answer."
          description: The Function's condition Healthy says why.

      - alert: MonoplaneObjectsChurn
        expr: sum by (controller) (rate(monoplane_reconcile_throttled_total{job="monoplane"}[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Objects of {{ $labels.controller }} never settle."
          description: Look for two writers that undo each other, or a Composition whose output is different each time.

      - alert: MonoplaneFallsBehind
        expr: sum by (name) (workqueue_depth{job="monoplane"}) > 100
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} objects wait for {{ $labels.name }}."
          description: Give the plane more CPU, or lengthen --poll-interval.

      - alert: MonoplaneDatabaseFillsUp
        expr: monoplane_database_used_bytes{job="monoplane"} / monoplane_database_limit_bytes{job="monoplane"} > 0.8
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: The database is near its limit, at which nothing more can be created.
          description: Delete what is not needed, or start the plane with a higher --database-limit.

      - alert: MonoplaneDiskFillsUp
        expr: monoplane_disk_free_bytes{job="monoplane"} < 1024 ^ 3
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The disk that holds the database has under 1 GiB free, and writes are refused before it is full.
          description: Make room on it.
