apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "baton.name" . }}-gateway
  labels:
    {{- include "baton.labels" . | nindent 4 }}
    app.kubernetes.io/component: gateway
spec:
  replicas: {{ int .Values.gateways.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{- include "baton.selector" . | nindent 6 }}
      app.kubernetes.io/component: gateway
  template: {{- include "baton.pod" (dict "root" . "role" "gateway") | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "baton.name" . }}
  labels:
    {{- include "baton.labels" . | nindent 4 }}
    app.kubernetes.io/component: gateway
  {{- with .Values.gateways.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.gateways.service.type }}
  selector:
    {{- include "baton.selector" . | nindent 4 }}
    app.kubernetes.io/component: gateway
  ports:
    - name: http
      port: {{ int .Values.gateways.service.port }}
      targetPort: http
      appProtocol: {{ include "baton.scheme" . }}
    - name: kafka
      port: {{ include "baton.kafkaServicePort" . }}
      targetPort: kafka
      appProtocol: tcp
