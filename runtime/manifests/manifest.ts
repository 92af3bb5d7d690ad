/** An object to be applied to a cluster. */
export interface Manifest {
  readonly apiVersion: string
  readonly kind: string
  readonly metadata: {
    readonly name: string
    readonly namespace?: string
    readonly labels?: Record<string, string>
    readonly annotations?: Record<string, string>
  }
  readonly [field: string]: unknown
}

/** Where and how a set is installed. */
export interface Placement {
  readonly installation: string
  readonly namespace: string
  readonly watchNamespace?: string | undefined
}
