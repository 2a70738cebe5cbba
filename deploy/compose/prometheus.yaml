global: { scrape_interval: 10s, evaluation_interval: 10s }
rule_files: [rules.yaml]
scrape_configs:
  - job_name: agent-reach
    static_configs:
      - targets: ['gateway:9464', 'router:9464', 'permission:9464', 'executor:9464', 'memory:9464', 'delivery:9464']
