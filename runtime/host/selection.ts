import { type FunctionSet, type Member, withMembers } from '../api/function-set.ts'
import type { SettingValues } from '../api/setting-values.ts'
import { UsageError } from '../util/errors.ts'
import { clusterSettings } from './settings/cluster.ts'
import { electionSettings } from './settings/election.ts'

/**
 * The set as its settings select it. Everything else works from the result, so a function that is left out has no
 * watch, route, timer or permission.
 *
 * @param leaderLease For an installation whose settings do not say yet that it elects a leader.
 */
export function selectFunctions(
  set: FunctionSet,
  values: SettingValues,
  leaderLease = leaseOf(set, values),
): FunctionSet {
  const chosen = set.selection?.choose(values.of(set.selection.settings), { leaderLease })
  const isListed = listedIn(values.onDemand(clusterSettings).functions, set)
  const members = Object.entries({ ...set.declared, ...chosen }).flatMap(([name, member]): [string, Member][] =>
    // Without its conversions, none of a kind's objects could be read.
    member && (isListed(name) || member.form === 'versions') ? [[name, member]] : [],
  )
  if (members.length === 0) throw new UsageError(`these settings leave the set ${set.name} with no function`)
  return withMembers(set, Object.fromEntries(members))
}

function leaseOf(set: FunctionSet, values: SettingValues): string | undefined {
  if (!set.selection) return undefined
  const election = values.onDemand(electionSettings)
  return election.enabled ? (election.leaseName ?? '') : undefined
}

function listedIn(
  list: string | undefined,
  { name: setName, declared, selection }: FunctionSet,
): (name: string) => boolean {
  const items = list?.split(/[\s,]+/).filter(Boolean) ?? []
  const unknown = items.find((item) => item !== '*' && !Object.hasOwn(declared, item.replace(/^-/, '')))
  if (unknown) {
    throw new UsageError(`--functions names "${unknown}", but ${setName} has only ${Object.keys(declared).join(', ')}`)
  }
  const takesAll = items.includes('*') || items.every((item) => item.startsWith('-'))
  const isNamed = (name: string): boolean =>
    items.includes(name) || items.includes(selection?.comesWith?.[name] ?? name)
  return (name) => (takesAll || isNamed(name)) && !items.includes(`-${name}`)
}
