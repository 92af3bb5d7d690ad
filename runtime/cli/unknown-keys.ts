import { distance } from 'fastest-levenshtein'
import { type FunctionSet, settingsOf } from '../api/function-set.ts'
import { flagOf } from '../api/settings.ts'
import { truncate } from '../util/errors.ts'
import { SERVICE_COMMANDS } from './service-commands.ts'

const MOST_NAMED = 50

const bare = (name: string): string => name.toUpperCase().replace(/[^A-Z0-9]/g, '')

/** A line for each key of a config file that is no setting. One file serves every command, so all of theirs count. */
export function unknownKeys(keys: readonly string[], set: FunctionSet | undefined): string[] {
  if (keys.length === 0) return []
  const groups = Object.values(SERVICE_COMMANDS).flatMap(({ settings }) => Object.values(settings).flat())
  const all = [...groups, ...(set ? settingsOf(set) : [])].flatMap(({ fields }) => Object.values(fields))
  const spellings = [
    ...all.flatMap((setting) =>
      [setting.name, flagOf(setting) ?? setting.name].map((as) => ({ as, name: setting.name })),
    ),
    ...Object.entries(set?.aliases ?? {}).map(([as, { of }]) => ({ as, name: of })),
  ]
  const unknown = keys.filter((key) => !all.some(({ name }) => name === key.toUpperCase()))
  return unknown.slice(0, MOST_NAMED).map((whole) => {
    const key = truncate(whole, 100)
    const [nearest] = spellings
      .map(({ as, name }) => ({ name, edits: distance(bare(key), bare(as)) }))
      .filter(({ edits }) => edits <= key.length / 4)
      .sort((a, b) => a.edits - b.edits)
    return `the config file's key ${key} is no setting, and is ignored${nearest ? `: did you mean ${nearest.name}?` : ''}`
  })
}
