{{- /* Written by ebbtide manifests --chart. Do not edit. */}}

{{- define "nutanix.facts" }}
  {{- $settings := dict }}
  {{- range $name, $value := .Values.settings }}
    {{- if not (kindIs "invalid" $value) }}
      {{- with include "nutanix.text" $value }}{{ $_ := set $settings $name . }}{{ end }}
    {{- end }}
  {{- end }}

  {{- $instance := get $settings "CONTROLLER_INSTANCE" }}
  {{- $installation := "nutanix" }}
  {{- with $instance }}
    {{- $installation = print "nutanix-" (ternary . (sha256sum . | trunc 10) (regexMatch "^[a-z0-9]([-a-z0-9]{0,18}[a-z0-9])?$" .)) }}
  {{- end }}

  {{- range $name, $text := $settings }}
    {{- if or (has $name (list )) (regexMatch "(?i)https?://[^\\s/]+@|://[^\\s/@]*:[^\\s/@]*@|[?&;](\\w*[_-])?(password|passwd|pwd|token|secret|api[_-]?key)=[^&;]" $text) }}
      {{- fail (print "settings." $name " is secret: put it in the Secret " $installation "-secret-settings, and list it in externalSettings") }}
    {{- end }}
  {{- end }}
  {{- range $name := (list ) }}
    {{- if not (or (hasKey $settings $name) (has $name $.Values.externalSettings)) }}
      {{- fail (print "settings." $name " is required. If " $installation "-settings or " $installation "-secret-settings has it, list it in externalSettings") }}
    {{- end }}
  {{- end }}
  {{- range $name, $sink := .Values.eventing }}
    {{- if regexMatch "(?i)https?://[^\\s/]+@|://[^\\s/@]*:[^\\s/@]*@|[?&;](\\w*[_-])?(password|passwd|pwd|token|secret|api[_-]?key)=[^&;]" $sink }}{{ fail (print "eventing." $name " has credentials in its URL") }}{{ end }}
  {{- end }}

  {{- $image := required "image.repository is required: the image of nutanix, as your cluster can pull it" .Values.image.repository }}
  {{- with include "nutanix.text" .Values.image.tag | default (ternary .Chart.AppVersion "" (empty .Values.image.digest)) }}
    {{- $image = print $image ":" . }}
  {{- end }}
  {{- with .Values.image.digest }}{{ $image = print $image "@" . }}{{ end }}

  {{- /* The two modes' Services have the same names, so an installation stays without Knative if that comes later. */}}
  {{- $mode := .Values.mode }}
  {{- if eq $mode "auto" }}
    {{- $mode = "deployment" }}
    {{- if .Capabilities.APIVersions.Has "serving.knative.dev/v1" }}
      {{- if not (lookup "apps/v1" "Deployment" .Release.Namespace (print $installation "-functions")) }}{{ $mode = "knative" }}{{ end }}
    {{- end }}
  {{- end }}

  {{- $senders := list }}
  {{- $senderNamespaces := list }}
  {{- range get $settings "ALLOW_SENDERS" | nospace | splitList "," | compact }}
    {{- $senders = append $senders . }}
    {{- $senderNamespaces = append $senderNamespaces (regexReplaceAll "^.*=|/.*$" . "") | uniq }}
  {{- end }}
  {{- $readers := list }}
  {{- range .Values.monitoring.readers }}
    {{- $readers = append $readers (dict "kind" "ServiceAccount" "namespace" (dir .) "name" (base .)) }}
  {{- end }}

  {{- $shared := (list "PRISM_REQUEST_TIMEOUT" "CREATE_SETTLE" "PRISM_CONFIG_FILE" "PRISM_REDIRECT_HOSTS" "ALLOW_CROSS_NAMESPACE_SECRETS" "FEATURE_GATES" "WATCH_NAMESPACE" "FUNCTIONS" "CONTROLLER_INSTANCE" "REST_CLIENT_TIMEOUT" "LOG_LEVEL" "V" "ZAP_LOG_LEVEL" "ZAP_DEVEL" "ZAP_ENCODER" "ZAP_STACKTRACE_LEVEL" "ZAP_TIME_ENCODING") }}
  {{- $bridgeOnly := (list "MAX_CONCURRENT_RECONCILES" "RATE_LIMITER_BASE_DELAY" "RATE_LIMITER_MAX_DELAY" "RATE_LIMITER_BUCKET_SIZE" "RATE_LIMITER_QPS" "WATCH_TIMEOUT" "SHUTDOWN_TIMEOUT" "LEADER_ELECTION_LEASE_DURATION" "LEADER_ELECTION_RENEW_DEADLINE" "LEADER_ELECTION_RETRY_PERIOD") }}
  {{- toJson (dict
    "settings" $settings "instance" $instance "installation" $installation "image" $image "mode" $mode
    "watchNamespace" (get $settings "WATCH_NAMESPACE")
    "secureMetrics" (ne (get $settings "METRICS_SECURE") "false")
    "allowsAnyone" (eq (get $settings "ALLOW_UNAUTHENTICATED") "true")
    "senders" $senders "senderNamespaces" $senderNamespaces "metricsReaders" $readers
    "bridge" (include "nutanix.sizing" (list .Values.bridge.resources $settings (concat $shared $bridgeOnly)) | fromJson)
    "functions" (include "nutanix.sizing" (list .Values.functions.resources $settings $shared) | fromJson)
  ) }}
{{- end }}

{{- /* Helm reads each number as a float, and would print a million as 1e+06. */}}
{{- define "nutanix.text" }}
  {{- kindIs "string" . | ternary (toString .) (toJson .) | trim }}
{{- end }}

{{- /* Takes the resources, the settings, and the names of those that these Pods read. */}}
{{- define "nutanix.sizing" }}
  {{- $resources := index . 0 | default dict }}
  {{- $heap := "" }}
  {{- with dig "limits" "memory" "" $resources }}
    {{- $limit := include "nutanix.text" . }}
    {{- $unit := get (dict "" 1 "m" 0.001 "k" 1000 "M" 1000000 "G" 1000000000 "T" 1000000000000 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776) (regexFind "[a-zA-Z]*$" $limit) }}
    {{- $mebibytes := divf (mulf (regexFind "^[0-9.]+" $limit) $unit) 1048576 | floor | int64 }}
    {{- if lt $mebibytes 128 }}{{ fail (print "a memory limit of " $limit " is too small: give at least 128Mi") }}{{ end }}
    {{- $heap = div (mul (sub $mebibytes 64) 80) 100 | toString }}
  {{- end }}
  {{- $names := index . 2 }}
  {{- $variables := list }}
  {{- range $name, $text := index . 1 }}
    {{- if has $name $names }}{{ $variables = append $variables (dict "name" $name "value" (replace "$" "$$" $text)) }}{{ end }}
  {{- end }}
  {{- toJson (dict "resources" $resources "heap" $heap "settings" $variables) }}
{{- end }}

{{- /* Takes the senders and the names of routes. */}}
{{- define "nutanix.routeSenders" }}
  {{- $routes := index . 1 }}
  {{- $allowed := list }}
  {{- range $sender := index . 0 }}
    {{- range $route := $routes }}
      {{- if not (contains "=" $sender) }}{{ $allowed = append $allowed (print $route "=" $sender) }}{{ end }}
      {{- if hasPrefix (print $route "=") $sender }}{{ $allowed = append $allowed $sender }}{{ end }}
    {{- end }}
  {{- end }}
  {{- toJson $allowed }}
{{- end }}

{{- define "nutanix.reference" }}
  {{- $parts := splitList ":" . }}
  {{- set (get (dict "ksvc" (dict "apiVersion" "serving.knative.dev/v1" "kind" "Service") "broker" (dict "apiVersion" "eventing.knative.dev/v1" "kind" "Broker") "channel" (dict "apiVersion" "messaging.knative.dev/v1" "kind" "Channel") "service" (dict "apiVersion" "v1" "kind" "Service")) (first $parts)) "name" (last $parts) | toJson }}
{{- end }}

{{- define "nutanix.shortName" }}
  {{- ternary (print (trunc 44 .) (sha256sum . | trunc 8)) . (gt (len .) 52) }}
{{- end }}

{{- define "nutanix.milliseconds" }}
  {{- $start := toDate "2006" "2000" }}
  {{- sub (dateModify . $start).UnixMilli $start.UnixMilli }}
{{- end }}
