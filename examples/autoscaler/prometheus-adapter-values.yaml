# Helm values for prometheus-adapter, which serve wva_desired_replicas to HPAs as an external metric.
rules:
  external:
    - seriesQuery: wva_desired_replicas{variant_name!="",exported_namespace!=""}
      resources:
        overrides:
          exported_namespace: { resource: namespace }
      # max, so that the last samples of a former leader are not added to those of the new one.
      metricsQuery: max by (variant_name, exported_namespace) (<<.Series>>{<<.LabelMatchers>>})
