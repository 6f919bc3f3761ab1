# A whole cluster on one machine: "docker compose up", then "curl localhost:8080/v1/cluster".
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
    environment: {<<: *settings, BATON_ADVERTISED_URL: "http://gateway:8080"}
    ports: ["127.0.0.1:8080:8080"]
    healthcheck: *healthcheck

volumes:
  controller-1:
  controller-2:
  controller-3:
  broker-1:
  broker-2:
  broker-3:
