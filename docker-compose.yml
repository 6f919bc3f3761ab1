# A whole cluster on one machine: "docker compose up", then "curl localhost:8080/v1/cluster".
# "docker compose --profile monitoring up" adds Prometheus on port 9090 and Grafana on port 3000.
# Authentication is off, so ports are published on loopback only.
name: baton

x-node: &node
  build: .
  restart: unless-stopped
  stop_grace_period: 60s
  # The heap is half of it.
  mem_limit: 768m
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    consul: {condition: service_healthy}

x-settings: &settings
  SERVER_ADDRESS: 0.0.0.0
  SERVER_PORT: 8080
  BATON_AUTH_ALLOW_ANYONE_ON_THE_NETWORK: "true"
  # Turns away a web page whose own name has been pointed at this machine.
  BATON_AUTH_ALLOWED_HOSTS: localhost
  BATON_CONSUL_URL: http://consul:8500

x-healthcheck: &healthcheck
  test: [CMD, curl, -fsS, "http://localhost:8080/actuator/health/readiness"]
  interval: 5s
  timeout: 3s
  start_period: 3m

x-controller: &controller
  <<: *node
  command:
    - serve
    - controller
    - --baton.data-dir=/var/lib/baton
    - --baton.quorum=1@controller-1:8080:8161,2@controller-2:8080:8161,3@controller-3:8080:8161
    - --baton.default-replication-factor=3
  healthcheck: *healthcheck

x-broker: &broker
  <<: *node
  command: [serve, broker, --baton.data-dir=/var/lib/baton]
  healthcheck: *healthcheck

services:
  consul:
    image: hashicorp/consul:1.21
    command: [agent, -dev, -client=0.0.0.0, -log-level=warn]
    restart: unless-stopped
    ports: ["127.0.0.1:8500:8500"]
    healthcheck:
      <<: *healthcheck
      test: [CMD, consul, operator, raft, list-peers, "-http-addr=localhost:8500"]

  controller-1:
    <<: *controller
    environment: {<<: *settings, BATON_NODE_ID: 1, BATON_ADVERTISED_URL: "http://controller-1:8080"}
    volumes: ["controller-1:/var/lib/baton"]
  controller-2:
    <<: *controller
    environment: {<<: *settings, BATON_NODE_ID: 2, BATON_ADVERTISED_URL: "http://controller-2:8080"}
    volumes: ["controller-2:/var/lib/baton"]
  controller-3:
    <<: *controller
    environment: {<<: *settings, BATON_NODE_ID: 3, BATON_ADVERTISED_URL: "http://controller-3:8080"}
    volumes: ["controller-3:/var/lib/baton"]

  broker-1:
    <<: *broker
    environment: {<<: *settings, BATON_NODE_ID: 1, BATON_ADVERTISED_URL: "http://broker-1:8080"}
    volumes: ["broker-1:/var/lib/baton"]
  broker-2:
    <<: *broker
    environment: {<<: *settings, BATON_NODE_ID: 2, BATON_ADVERTISED_URL: "http://broker-2:8080"}
    volumes: ["broker-2:/var/lib/baton"]
  broker-3:
    <<: *broker
    environment: {<<: *settings, BATON_NODE_ID: 3, BATON_ADVERTISED_URL: "http://broker-3:8080"}
    volumes: ["broker-3:/var/lib/baton"]

  gateway:
    <<: *node
    command: [serve, gateway]
    environment:
      <<: *settings
      BATON_ADVERTISED_URL: "http://gateway:8080"
      BATON_KAFKA_PORT: 9092
      # For Kafka clients on this machine. Those in other containers need gateway:9092 instead.
      BATON_KAFKA_ADVERTISED_ADDRESS: "localhost:9092"
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:9092:9092"]
    # The snappy and zstd libraries unpack their native code here.
    tmpfs: ["/tmp:exec"]
    healthcheck: *healthcheck

  prometheus:
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    configs:
      - {source: prometheus, target: /etc/prometheus/prometheus.yml}
      - {source: alerts, target: /etc/prometheus/alerts.yaml}
    volumes: ["prometheus:/prometheus"]
    healthcheck:
      <<: *healthcheck
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:9090/-/ready"]

  grafana:
    profiles: [monitoring]
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment:
      # Anyone may look, and nobody can log in: there is no default password to guess.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/baton.json
    configs:
      - {source: grafana-datasource, target: /etc/grafana/provisioning/datasources/baton.yaml}
      - {source: grafana-provider, target: /etc/grafana/provisioning/dashboards/baton.yaml}
      - {source: dashboard, target: /etc/grafana/dashboards/baton.json}
    healthcheck:
      <<: *healthcheck
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:3000/api/health"]

configs:
  alerts: {file: helm/baton/monitoring/alerts.yaml}
  dashboard: {file: helm/baton/monitoring/dashboard.json}
  prometheus:
    content: |
      global: {scrape_interval: 5s, evaluation_interval: 5s}
      rule_files: [alerts.yaml]
      scrape_configs:
        - job_name: baton
          metrics_path: /actuator/prometheus
          static_configs:
            - labels: {baton_cluster: baton}
              targets:
                - controller-1:8080
                - controller-2:8080
                - controller-3:8080
                - broker-1:8080
                - broker-2:8080
                - broker-3:8080
                - gateway:8080
  grafana-datasource:
    content: |
      apiVersion: 1
      datasources:
        - name: Prometheus
          type: prometheus
          access: proxy
          url: http://prometheus:9090
          isDefault: true
          jsonData: {timeInterval: 5s}
  grafana-provider:
    content: |
      apiVersion: 1
      providers:
        - {name: baton, type: file, options: {path: /etc/grafana/dashboards}}

volumes:
  prometheus:
  controller-1:
  controller-2:
  controller-3:
  broker-1:
  broker-2:
  broker-3:
