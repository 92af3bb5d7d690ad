import { type FunctionSet, isWebhook } from '../api/function-set.ts'
import type { Setting } from '../api/settings.ts'

/** Every set accepts these, so that the Deployment of a program which it replaces can keep its arguments. */
const BORROWED = [
  { from: 'zap', names: /^(V|ZAP_.*)$/, heading: "Logs, by klog's and zap's flags" },
  {
    from: 'cluster-api',
    names: /^(DIAGNOSTICS_ADDRESS|INSECURE_DIAGNOSTICS|METRICS_BIND_ADDR)$/,
    heading: "Metrics, by Cluster API's flags",
  },
] as const

/** Where a set's help shows one of the runtime's settings. `undefined` if it does not matter to that set. */
export function headingOf({ name }: Setting, usual: string, set: FunctionSet | undefined): string | undefined {
  const borrowed = BORROWED.find(({ names }) => names.test(name))
  if (borrowed) return set?.showsFlagsOf?.includes(borrowed.from) ? borrowed.heading : undefined
  if (!name.startsWith('WEBHOOK_')) return usual
  return !set || Object.values(set.declared).some(isWebhook) ? 'Admission webhooks' : undefined
}

export function isBorrowed(heading: string | undefined): boolean {
  return BORROWED.some((each) => each.heading === heading)
}
