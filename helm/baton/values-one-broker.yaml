# The smallest cluster. Each record has one copy, and nothing is served while a pod restarts.
controllers:
  replicas: 1
brokers:
  replicas: 1
gateways:
  replicas: 1
