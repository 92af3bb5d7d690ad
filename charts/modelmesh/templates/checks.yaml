{{- /* Written by ebbtide manifests --chart. Do not edit. */}}
{{- $f := fromJson (include "modelmesh.facts" $) }}
{{- if and $f.allowsAnyone $f.senders }}
  {{- fail "ALLOW_UNAUTHENTICATED contradicts ALLOW_SENDERS: give one" }}
{{- end }}
{{- if not (has (get $f.settings "ENABLE_ISVC_WATCH") (list "" "true" "false")) }}
  {{- fail "ENABLE_ISVC_WATCH decides which objects are installed, and this chart was written for true or false. Write one for your value: ebbtide manifests SET --chart DIRECTORY --enable-isvc-watch VALUE" }}
{{- end }}
{{- if or (and (eq (get $f.settings "ENABLE_ISVC_WATCH") "") (not (has (get $f.settings "ENABLE_CSR_WATCH") (list "" "true" "false")))) (and (eq (get $f.settings "ENABLE_ISVC_WATCH") "true") (not (has (get $f.settings "ENABLE_CSR_WATCH") (list "" "true" "false")))) (and (eq (get $f.settings "ENABLE_ISVC_WATCH") "false") (not (has (get $f.settings "ENABLE_CSR_WATCH") (list "" "true" "false")))) }}
  {{- fail "ENABLE_CSR_WATCH decides which objects are installed, and this chart was written for true or false. Write one for your value: ebbtide manifests SET --chart DIRECTORY --enable-csr-watch VALUE" }}
{{- end }}
{{- if or (and (eq (get $f.settings "ENABLE_ISVC_WATCH") "") (eq (get $f.settings "ENABLE_CSR_WATCH") "") (not (eq (get $f.settings "FUNCTIONS") ""))) (and (eq (get $f.settings "ENABLE_ISVC_WATCH") "true") (eq (get $f.settings "ENABLE_CSR_WATCH") "") (not (eq (get $f.settings "FUNCTIONS") ""))) (and (eq (get $f.settings "ENABLE_ISVC_WATCH") "false") (eq (get $f.settings "ENABLE_CSR_WATCH") "") (not (eq (get $f.settings "FUNCTIONS") ""))) (and (eq (get $f.settings "ENABLE_ISVC_WATCH") "") (eq (get $f.settings "ENABLE_CSR_WATCH") "true") (not (eq (get $f.settings "FUNCTIONS") ""))) (and (eq (get $f.settings "ENABLE_ISVC_WATCH") "") (eq (get $f.settings "ENABLE_CSR_WATCH") "false") (not (eq (get $f.settings "FUNCTIONS") ""))) (and (eq (get $f.settings "ENABLE_ISVC_WATCH") "true") (eq (get $f.settings "ENABLE_CSR_WATCH") "true") (not (eq (get $f.settings "FUNCTIONS") ""))) (and (eq (get $f.settings "ENABLE_ISVC_WATCH") "true") (eq (get $f.settings "ENABLE_CSR_WATCH") "false") (not (eq (get $f.settings "FUNCTIONS") ""))) (and (eq (get $f.settings "ENABLE_ISVC_WATCH") "false") (eq (get $f.settings "ENABLE_CSR_WATCH") "true") (not (eq (get $f.settings "FUNCTIONS") ""))) (and (eq (get $f.settings "ENABLE_ISVC_WATCH") "false") (eq (get $f.settings "ENABLE_CSR_WATCH") "false") (not (eq (get $f.settings "FUNCTIONS") ""))) }}
  {{- fail "FUNCTIONS decides which objects are installed, and this chart was written for none. Write one for your value: ebbtide manifests SET --chart DIRECTORY --functions VALUE" }}
{{- end }}
