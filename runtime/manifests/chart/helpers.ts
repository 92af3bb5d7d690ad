import { PLAIN_INSTANCE } from '../../protocol/names.ts'
import { HEAP, SMALLEST_MEMORY_LIMIT_MIB } from '../check.ts'
import { ADDRESSABLE } from '../eventing.ts'
import { LONGEST_NAME } from '../plan.ts'
import { allSettings, type Chart, isRequired } from './chart.ts'
import { dictOf, listOf, quoted } from './late.ts'

const UNITS = { '': 1, m: 0.001, k: 1e3, M: 1e6, G: 1e9, T: 1e12, Ki: 2 ** 10, Mi: 2 ** 20, Gi: 2 ** 30, Ti: 2 ** 40 }
const URL_CREDENTIALS = String.raw`(?i)https?://[^\s/]+@|://[^\s/@]*:[^\s/@]*@|[?&;](\w*[_-])?(password|passwd|pwd|token|secret|api[_-]?key)=[^&;]`

/** A chart's named templates. They work out from values what `plain-plan.ts` does from flags. */
export function helpersOf(chart: Chart): string {
  const { name } = chart.set
  const names = (settings: Chart['settings']['shared']): string => listOf(settings.map((each) => each.name))
  const all = allSettings(chart)
  const references = Object.entries(ADDRESSABLE).map(([prefix, type]) => `${quoted(prefix)} ${dictOf(type)}`)
  return `{{- define "${name}.facts" }}
  {{- $settings := dict }}
  {{- range $name, $value := .Values.settings }}
    {{- if not (kindIs "invalid" $value) }}
      {{- with include "${name}.text" $value }}{{ $_ := set $settings $name . }}{{ end }}
    {{- end }}
  {{- end }}

  {{- $instance := get $settings "CONTROLLER_INSTANCE" }}
  {{- $installation := "${name}" }}
  {{- with $instance }}
    {{- $installation = print "${name}-" (ternary . (sha256sum . | trunc 10) (regexMatch ${quoted(PLAIN_INSTANCE.source)} .)) }}
  {{- end }}

  {{- range $name, $text := $settings }}
    {{- if or (has $name ${names(all.filter(({ secret }) => secret))}) (regexMatch ${quoted(URL_CREDENTIALS)} $text) }}
      {{- fail (print "settings." $name " is secret: put it in the Secret " $installation "-secret-settings, and list it in externalSettings") }}
    {{- end }}
  {{- end }}
  {{- range $name := ${names(all.filter((each) => isRequired(each) && !each.secret))} }}
    {{- if not (or (hasKey $settings $name) (has $name $.Values.externalSettings)) }}
      {{- fail (print "settings." $name " is required. If " $installation "-settings or " $installation "-secret-settings has it, list it in externalSettings") }}
    {{- end }}
  {{- end }}
  {{- range $name, $sink := .Values.eventing }}
    {{- if regexMatch ${quoted(URL_CREDENTIALS)} $sink }}{{ fail (print "eventing." $name " has credentials in its URL") }}{{ end }}
  {{- end }}

  {{- $image := required "image.repository is required: the image of ${name}, as your cluster can pull it" .Values.image.repository }}
  {{- with include "${name}.text" .Values.image.tag | default (ternary .Chart.AppVersion "" (empty .Values.image.digest)) }}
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

  {{- $shared := ${names(chart.settings.shared)} }}
  {{- $bridgeOnly := ${names(chart.settings.bridgeOnly)} }}
  {{- toJson (dict
    "settings" $settings "instance" $instance "installation" $installation "image" $image "mode" $mode
    "watchNamespace" (get $settings "WATCH_NAMESPACE")
    "secureMetrics" (ne (get $settings "METRICS_SECURE") "false")
    "allowsAnyone" (eq (get $settings "ALLOW_UNAUTHENTICATED") "true")
    "senders" $senders "senderNamespaces" $senderNamespaces "metricsReaders" $readers
    "bridge" (include "${name}.sizing" (list .Values.bridge.resources $settings (concat $shared $bridgeOnly)) | fromJson)
    "functions" (include "${name}.sizing" (list .Values.functions.resources $settings $shared) | fromJson)
  ) }}
{{- end }}

{{- /* Helm reads each number as a float, and would print a million as 1e+06. */}}
{{- define "${name}.text" }}
  {{- kindIs "string" . | ternary (toString .) (toJson .) | trim }}
{{- end }}

{{- /* Takes the resources, the settings, and the names of those that these Pods read. */}}
{{- define "${name}.sizing" }}
  {{- $resources := index . 0 | default dict }}
  {{- $heap := "" }}
  {{- with dig "limits" "memory" "" $resources }}
    {{- $limit := include "${name}.text" . }}
    {{- $unit := get ${dictOf(UNITS)} (regexFind "[a-zA-Z]*$" $limit) }}
    {{- $mebibytes := divf (mulf (regexFind "^[0-9.]+" $limit) $unit) ${2 ** 20} | floor | int64 }}
    {{- if lt $mebibytes ${SMALLEST_MEMORY_LIMIT_MIB} }}{{ fail (print "a memory limit of " $limit " is too small: give at least ${SMALLEST_MEMORY_LIMIT_MIB}Mi") }}{{ end }}
    {{- $heap = div (mul (sub $mebibytes ${HEAP.reservedMib}) ${HEAP.percent}) 100 | toString }}
  {{- end }}
  {{- $names := index . 2 }}
  {{- $variables := list }}
  {{- range $name, $text := index . 1 }}
    {{- if has $name $names }}{{ $variables = append $variables (dict "name" $name "value" (replace "$" "$$" $text)) }}{{ end }}
  {{- end }}
  {{- toJson (dict "resources" $resources "heap" $heap "settings" $variables) }}
{{- end }}

{{- /* Takes the senders and the names of routes. */}}
{{- define "${name}.routeSenders" }}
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

{{- define "${name}.reference" }}
  {{- $parts := splitList ":" . }}
  {{- set (get (dict ${references.join(' ')}) (first $parts)) "name" (last $parts) | toJson }}
{{- end }}

{{- define "${name}.shortName" }}
  {{- ternary (print (trunc ${LONGEST_NAME - 8} .) (sha256sum . | trunc 8)) . (gt (len .) ${LONGEST_NAME}) }}
{{- end }}

{{- define "${name}.milliseconds" }}
  {{- $start := toDate "2006" "2000" }}
  {{- sub (dateModify . $start).UnixMilli $start.UnixMilli }}
{{- end }}
`
}
