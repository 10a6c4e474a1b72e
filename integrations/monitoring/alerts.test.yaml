# For `promtool test rules`: each alert fires for its fault, and none for a healthy plane.
rule_files: [alerts.yaml]
tests:
  - name: a healthy plane, with a standby, passing errors and an Operation that gave up
    interval: 1m
    input_series:
      - {series: 'up{job="monoplane", instance="a"}', values: 1x130}
      - {series: 'up{job="monoplane", instance="b"}', values: 0x130}
      - {series: 'monoplane_leader{job="monoplane", instance="a"}', values: 1x130}
      - {series: 'monoplane_leader{job="monoplane", instance="c"}', values: 0x130}
      - {series: 'monoplane_objects{job="monoplane", kind="Operation", state="failed"}', values: 1x130}
      - {series: 'monoplane_objects{job="monoplane", kind="App", state="in_progress"}', values: 3x49 0 3x49 0 3x29}
      - {series: 'monoplane_reconcile_total{job="monoplane", controller="c", result="success"}', values: 0+10x130}
      - {series: 'monoplane_reconcile_total{job="monoplane", controller="c", result="error"}', values: 0+1x130}
      - {series: 'monoplane_reconcile_throttled_total{job="monoplane", controller="c"}', values: 7x130}
      - {series: 'function_run_function_response_total{job="monoplane", grpc_code="OK"}', values: 0+9x130}
      - {series: 'workqueue_depth{job="monoplane", name="c"}', values: 5x130}
      - {series: 'monoplane_database_used_bytes{job="monoplane"}', values: 70x130}
      - {series: 'monoplane_database_limit_bytes{job="monoplane"}', values: 100x130}
      - {series: 'monoplane_disk_free_bytes{job="monoplane"}', values: 2000000000x130}
    promql_expr_test:
      - {expr: 'max_over_time(ALERTS{alertstate="firing"}[2h])', eval_time: 130m, exp_samples: []}

  - name: every fault at once
    interval: 1m
    input_series:
      - {series: 'up{job="monoplane"}', values: 0x70}
      - {series: 'monoplane_leader{job="monoplane"}', values: 0x70}
      - {series: 'monoplane_objects{job="monoplane", kind="App", state="failed"}', values: 1x70}
      - {series: 'monoplane_objects{job="monoplane", kind="App", state="deleting"}', values: 1x70}
      - {series: 'monoplane_reconcile_total{job="monoplane", controller="c", result="success"}', values: 0+1x70}
      - {series: 'monoplane_reconcile_total{job="monoplane", controller="c", result="error"}', values: 0+2x70}
      - {series: 'monoplane_reconcile_throttled_total{job="monoplane", controller="c"}', values: 0+60x70}
      - {series: 'function_run_function_response_total{job="monoplane", grpc_code="Unavailable"}', values: 0+1x70}
      - {series: 'workqueue_depth{job="monoplane", name="c"}', values: 500x70}
      - {series: 'monoplane_database_used_bytes{job="monoplane"}', values: 90x70}
      - {series: 'monoplane_database_limit_bytes{job="monoplane"}', values: 100x70}
      - {series: 'monoplane_disk_free_bytes{job="monoplane"}', values: 900000000x70}
    promql_expr_test:
      - {expr: 'count(count by (alertname) (ALERTS{alertstate="firing"}))', eval_time: 65m, exp_samples: [{labels: "{}", value: 10}]}
