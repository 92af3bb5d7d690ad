/** RFC 3339 in whole seconds, the form of Kubernetes timestamps. */
export function timestamp(time: Date | number): string {
  return `${new Date(time).toISOString().slice(0, 19)}Z`
}

/** The API server refuses a MicroTime without exactly six fractional digits. */
export function microTimestamp(time: Date | number): string {
  return `${new Date(time).toISOString().slice(0, 23)}000Z`
}
