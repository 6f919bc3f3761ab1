{{- range $role := list "controller" "broker" "gateway" }}
{{- $replicas := int (get $.Values (printf "%ss" $role)).replicas }}
{{- /* A budget for a lone pod would either protect nothing or block every drain. */}}
{{- if gt $replicas 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "baton.name" $ }}-{{ $role }}
  labels: {{- include "baton.labels" $ | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "baton.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $role }}
{{- end }}
{{- end }}
