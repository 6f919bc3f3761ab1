{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "baton.name" . }}-internal
  labels: {{- include "baton.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "baton.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {{- include "baton.selector" . | nindent 14 }}
    {{- with .Values.networkPolicy.monitors }}
    - from: {{- toYaml . | nindent 8 }}
      ports: [{port: http}]
    {{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "baton.name" . }}-clients
  labels: {{- include "baton.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "baton.selector" . | nindent 6 }}
      app.kubernetes.io/component: gateway
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: http}, {port: kafka}]
      {{- with .Values.networkPolicy.clients }}
      from: {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
