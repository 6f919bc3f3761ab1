{{- range $role := list "controller" "broker" }}
{{- $own := get $.Values (printf "%ss" $role) }}
{{- $name := printf "%s-%s" (include "baton.name" $) $role }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels:
    {{- include "baton.labels" $ | nindent 4 }}
    app.kubernetes.io/component: {{ $role }}
  {{- if eq $role "controller" }}
  {{- $quorum := include "baton.quorum" $ }}
  {{- $founded := lookup "apps/v1" "StatefulSet" $.Release.Namespace $name | dig "metadata" "annotations" "baton/quorum" $quorum }}
  {{- if not (hasPrefix $founded $quorum) }}
  {{- fail (printf "The quorum can grow, but not shrink or move. Keep controllers.replicas at %d or more, and clusterDomain as it was." (len (splitList "," $founded))) }}
  {{- end }}
  annotations:
    baton/quorum: {{ quote $quorum }}
  {{- end }}
spec:
  serviceName: {{ $name }}
  replicas: {{ int $own.replicas }}
  # A pod's ordinal is its node id, and ids start at 1.
  ordinals: {start: 1}
  # New controllers wait for each other, and a partition may wait for any of its brokers.
  podManagementPolicy: Parallel
  {{- if eq $role "controller" }}
  # A controller is ready before it has caught up with the others.
  minReadySeconds: 10
  {{- end }}
  selector:
    matchLabels:
      {{- include "baton.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $role }}
  template: {{- include "baton.pod" (dict "root" $ "role" $role) | nindent 4 }}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $own.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests:
            storage: {{ quote $own.storage.size }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels:
    {{- include "baton.labels" $ | nindent 4 }}
    app.kubernetes.io/component: {{ $role }}
spec:
  clusterIP: None
  # A node turns ready only after its peers have reached it.
  publishNotReadyAddresses: true
  selector:
    {{- include "baton.selector" $ | nindent 4 }}
    app.kubernetes.io/component: {{ $role }}
  ports:
    - {name: http, port: {{ include "baton.port" $role }}, targetPort: http}
    {{- if eq $role "controller" }}
    - {name: raft, port: {{ include "baton.raftPort" $ }}, targetPort: raft}
    {{- end }}
{{- end }}
