export const CHECKS = ['prometheus', 'metrics', 'pods', 'config', 'hpa', 'capacity', 'schedule'] as const

export interface Finding {
  readonly check: (typeof CHECKS)[number]
  readonly subject: string
  readonly problem: string
  readonly fix: string
}
