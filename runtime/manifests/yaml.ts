import { stringify } from 'yaml'

/** Kubernetes reads YAML 1.1, where an unquoted `no` or `010` is not text. */
export function toYaml(value: unknown): string {
  return stringify(value, { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 })
}
