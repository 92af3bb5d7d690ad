import { WRITE_VERBS, type WriteVerb } from './context.ts'
import type { Member } from './function-set.ts'
import type { Kind } from './kind.ts'

/** `key`: its objects give the function its keys. `review`: the function is an admission webhook for it. */
export type Use = 'key' | 'review' | 'resume' | 'read' | 'own' | WriteVerb

export const USES: readonly Use[] = ['key', 'review', 'resume', 'read', 'own', ...WRITE_VERBS]

/** The kinds that a function has for one use. The checks at run time, the watches and the RBAC all follow from this. */
export function kindsFor(declared: Member, use: Use): readonly Kind[] {
  switch (use) {
    case 'key':
      return declared.form === 'object' ? [declared.primary] : declared.form === 'namespace' ? declared.of : []
    case 'review':
      return 'target' in declared ? [declared.target] : []
    case 'resume':
      return declared.form === 'schedule'
        ? (declared.resumeOn ?? []).map((each) => ('id' in each ? each : each.kind))
        : []
    case 'own':
      return declared.form === 'object' ? (declared.owns ?? []) : []
    case 'read':
      return [...kindsFor(declared, 'key'), ...kindsFor(declared, 'own'), ...(declared.reads ?? [])]
    default: {
      const written = ('writes' in declared ? declared.writes?.[use] : undefined) ?? []
      const writesOwnStatus = use === 'status' && declared.form === 'object' && mayHaveStatus(declared.primary)
      return writesOwnStatus ? [declared.primary, ...written] : written
    }
  }
}

function mayHaveStatus({ definition }: Kind): boolean {
  return !definition || definition.status !== undefined
}
