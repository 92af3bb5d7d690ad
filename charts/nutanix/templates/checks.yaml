{{- /* Written by ebbtide manifests --chart. Do not edit. */}}
{{- $f := fromJson (include "nutanix.facts" $) }}
{{- if and $f.allowsAnyone $f.senders }}
  {{- fail "ALLOW_UNAUTHENTICATED contradicts ALLOW_SENDERS: give one" }}
{{- end }}
{{- if not (eq (get $f.settings "FUNCTIONS") "") }}
  {{- fail "FUNCTIONS decides which objects are installed, and this chart was written for none. Write one for your value: ebbtide manifests SET --chart DIRECTORY --functions VALUE" }}
{{- end }}
