# Scrapes a `monoplane up`. docs/monitoring.md says how to make the three files.
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: monoplane
    scrape_interval: 30s
    scheme: https
    tls_config: {ca_file: ca.crt, cert_file: prometheus.crt, key_file: prometheus.key}
    static_configs:
      - targets: ["127.0.0.1:7443"]
