{{- /* Written by ebbtide manifests --chart. Do not edit. */}}
{{- $f := fromJson (include "autoscaler.facts" $) }}
{{- if and (eq $.Values.trigger "pingsource") (eq $f.mode "deployment") }}
  {{- fail "the mode deployment needs no Knative, but the trigger pingsource does: use the trigger bridge or cronjob" }}
{{- end }}
{{- if and (eq $.Values.trigger "pingsource") (eq (get $f.settings "SCALE_TARGET_KINDS") "") (eq (get $f.settings "FUNCTIONS") "") (get $f.settings "GLOBAL_OPT_INTERVAL") (regexMatch "^@|\\s" (get $f.settings "GLOBAL_OPT_INTERVAL")) (not (regexMatch "^(@[a-z]+|((\\*(/\\d+)?|\\d+-\\d+/\\d+|\\d+(-\\d+)?(,\\d+(-\\d+)?)*) )?(\\*(/\\d+)?|\\d+-\\d+/\\d+|\\d+(-\\d+)?(,\\d+(-\\d+)?)*) (\\*(/\\d+)?|\\d+-\\d+/\\d+|\\d+(-\\d+)?(,\\d+(-\\d+)?)*) (\\*(/([2-9]|[1-9]\\d))?|\\d+-\\d+/\\d+|\\d+(-\\d+)?(,\\d+(-\\d+)?)*) ((\\*(/\\d+)?|\\d+-\\d+/\\d+|\\d+(-\\d+)?(,\\d+(-\\d+)?)*)|[A-Za-z]{3}) (\\*|[0-6](-[0-6])?(,[0-6](-[0-6])?)*|[A-Za-z]{3}|MON-FRI|mon-fri))$" (get $f.settings "GLOBAL_OPT_INTERVAL"))) }}
  {{- fail "with the trigger pingsource, GLOBAL_OPT_INTERVAL must be plain cron: numbers, lists, ranges and steps, with weekdays 0 to 6" }}
{{- end }}
{{- if and (eq $.Values.trigger "cronjob") (eq (get $f.settings "SCALE_TARGET_KINDS") "") (eq (get $f.settings "FUNCTIONS") "") (not (get $f.settings "GLOBAL_OPT_INTERVAL")) }}
  {{- fail "evaluate runs every 30s, which a CronJob cannot express: its shortest period is one minute. Change it, or use --trigger bridge" }}
{{- end }}
{{- if and (eq $.Values.trigger "cronjob") (eq (get $f.settings "SCALE_TARGET_KINDS") "") (eq (get $f.settings "FUNCTIONS") "") (get $f.settings "GLOBAL_OPT_INTERVAL") (regexMatch "^@|\\s" (get $f.settings "GLOBAL_OPT_INTERVAL")) (not (regexMatch "^(@[a-z]+|(\\*(/\\d+)?|\\d+-\\d+/\\d+|\\d+(-\\d+)?(,\\d+(-\\d+)?)*) (\\*(/\\d+)?|\\d+-\\d+/\\d+|\\d+(-\\d+)?(,\\d+(-\\d+)?)*) (\\*(/([2-9]|[1-9]\\d))?|\\d+-\\d+/\\d+|\\d+(-\\d+)?(,\\d+(-\\d+)?)*) ((\\*(/\\d+)?|\\d+-\\d+/\\d+|\\d+(-\\d+)?(,\\d+(-\\d+)?)*)|[A-Za-z]{3}) (\\*|[0-6](-[0-6])?(,[0-6](-[0-6])?)*|[A-Za-z]{3}|MON-FRI|mon-fri))$" (get $f.settings "GLOBAL_OPT_INTERVAL"))) }}
  {{- fail "with the trigger cronjob, GLOBAL_OPT_INTERVAL must be plain cron: numbers, lists, ranges and steps, with weekdays 0 to 6" }}
{{- end }}
{{- if and (eq $.Values.trigger "pingsource") (eq (get $f.settings "SCALE_TARGET_KINDS") "") (eq (get $f.settings "FUNCTIONS") "") (get $f.settings "GLOBAL_OPT_INTERVAL") (not (regexMatch "^@|\\s" (get $f.settings "GLOBAL_OPT_INTERVAL"))) (not (get (dict "1000" "*/1 * * * * *" "2000" "*/2 * * * * *" "3000" "*/3 * * * * *" "4000" "*/4 * * * * *" "5000" "*/5 * * * * *" "6000" "*/6 * * * * *" "10000" "*/10 * * * * *" "12000" "*/12 * * * * *" "15000" "*/15 * * * * *" "20000" "*/20 * * * * *" "30000" "*/30 * * * * *" "60000" "*/1 * * * *" "120000" "*/2 * * * *" "180000" "*/3 * * * *" "240000" "*/4 * * * *" "300000" "*/5 * * * *" "360000" "*/6 * * * *" "600000" "*/10 * * * *" "720000" "*/12 * * * *" "900000" "*/15 * * * *" "1200000" "*/20 * * * *" "1800000" "*/30 * * * *" "3600000" "0 */1 * * *" "7200000" "0 */2 * * *" "10800000" "0 */3 * * *" "14400000" "0 */4 * * *" "21600000" "0 */6 * * *" "28800000" "0 */8 * * *" "43200000" "0 */12 * * *" "86400000" "0 0 * * *") (include "autoscaler.milliseconds" (get $f.settings "GLOBAL_OPT_INTERVAL")))) }}
  {{- fail "with the trigger pingsource, GLOBAL_OPT_INTERVAL must be whole seconds, minutes or hours that divide a minute, an hour or a day" }}
{{- end }}
{{- if and (eq $.Values.trigger "cronjob") (eq (get $f.settings "SCALE_TARGET_KINDS") "") (eq (get $f.settings "FUNCTIONS") "") (get $f.settings "GLOBAL_OPT_INTERVAL") (not (regexMatch "^@|\\s" (get $f.settings "GLOBAL_OPT_INTERVAL"))) (not (get (dict "60000" "*/1 * * * *" "120000" "*/2 * * * *" "180000" "*/3 * * * *" "240000" "*/4 * * * *" "300000" "*/5 * * * *" "360000" "*/6 * * * *" "600000" "*/10 * * * *" "720000" "*/12 * * * *" "900000" "*/15 * * * *" "1200000" "*/20 * * * *" "1800000" "*/30 * * * *" "3600000" "0 */1 * * *" "7200000" "0 */2 * * *" "10800000" "0 */3 * * *" "14400000" "0 */4 * * *" "21600000" "0 */6 * * *" "28800000" "0 */8 * * *" "43200000" "0 */12 * * *" "86400000" "0 0 * * *") (include "autoscaler.milliseconds" (get $f.settings "GLOBAL_OPT_INTERVAL")))) }}
  {{- fail "with the trigger cronjob, GLOBAL_OPT_INTERVAL must be whole minutes or hours that divide a minute, an hour or a day" }}
{{- end }}
{{- if and $f.allowsAnyone $f.senders }}
  {{- fail "ALLOW_UNAUTHENTICATED contradicts ALLOW_SENDERS: give one" }}
{{- end }}
{{- if not (eq (get $f.settings "SCALE_TARGET_KINDS") "") }}
  {{- fail "SCALE_TARGET_KINDS decides which objects are installed, and this chart was written for none. Write one for your value: ebbtide manifests SET --chart DIRECTORY --scale-target-kinds VALUE" }}
{{- end }}
{{- if and (eq (get $f.settings "SCALE_TARGET_KINDS") "") (not (eq (get $f.settings "FUNCTIONS") "")) }}
  {{- fail "FUNCTIONS decides which objects are installed, and this chart was written for none. Write one for your value: ebbtide manifests SET --chart DIRECTORY --functions VALUE" }}
{{- end }}
