import type { Fleet, Member } from '../declarations/fleet.ts'
import type { Outcomes } from '../model/decision.ts'
import type { Result } from '../model/result.ts'
import type { Supply } from '../model/supply.ts'
import { isScaledToZero, mayWrite } from '../model/variant.ts'

export type MemberResult = Result & Pick<Member, 'store'>

/** What there is to store and to show of each member, after a cycle. */
export function resultsOf(
  { members, scalers }: Fleet,
  outcomes: Outcomes,
  supplies: ReadonlyMap<string, Supply> | undefined,
): MemberResult[] {
  return members.map(({ declaration, resolution, variant, store }) => {
    // A scale from zero is stored once it has been made.
    const outcome = variant && isScaledToZero(variant) && mayWrite(variant) ? undefined : outcomes.get(declaration.id)
    const { stuck } = supplies?.get(declaration.id) ?? {}
    return {
      declaration,
      resolution,
      variant,
      store,
      outcome,
      stuck,
      areScalersUnknown: !scalers && mayWrite(declaration),
    }
  })
}
