{{- if .Values.prometheusRule.enabled }}
{{- if not .Values.serviceMonitor.enabled }}
{{- fail "prometheusRule needs serviceMonitor.enabled=true, which gives the nodes the label that the rules select." }}
{{- end }}
{{- /* Each release watches only itself, so that two in one Prometheus raise no alert twice. */}}
{{- $own := printf "baton_cluster=%q" (include "baton.cluster" .) }}
{{- $group := .Files.Get "monitoring/alerts.yaml" | replace "baton_cluster!=\"\"" $own | fromYaml | dig "groups" list | first }}
{{- $names := list }}
{{- $kept := list }}
{{- range $group.rules }}
{{- $names = append $names .alert }}
{{- if not (has .alert $.Values.prometheusRule.without) }}
{{- $kept = append $kept . }}
{{- end }}
{{- end }}
{{- range .Values.prometheusRule.without }}
{{- if not (has . $names) }}
{{- fail (printf "prometheusRule.without names %q, but the alerts are %s." . (join ", " $names)) }}
{{- end }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "baton.name" . }}
  labels: {{- merge (include "baton.labels" . | fromYaml) .Values.prometheusRule.labels | toYaml | nindent 4 }}
spec:
  groups: {{- list (set $group "rules" $kept) | toYaml | nindent 4 }}
{{- end }}
{{- if .Values.grafanaDashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "baton.name" . }}-dashboard
  labels: {{- merge (include "baton.labels" . | fromYaml) .Values.grafanaDashboard.labels | toYaml | nindent 4 }}
data:
  baton.json: {{ .Files.Get "monitoring/dashboard.json" | quote }}
{{- end }}
