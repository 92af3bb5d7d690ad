import { type Cell, listed } from './table.ts'

/** A column, with the values that it has in the first rows. Columns and the unit of time are chosen from these. */
export interface Sampled {
  readonly name: string
  readonly values: readonly Cell[]
}

export const SAMPLE_ROWS = 2000

export const namesOf = (columns: readonly Sampled[]): string[] => columns.map(({ name }) => name)

export function missing(what: string, flag: string, columns: readonly Sampled[]): Error {
  return new Error(`no column is plainly ${what}: name one of ${listed(namesOf(columns))} with --${flag}-column`)
}

export function ambiguous(what: string, flag: string, candidates: readonly Sampled[]): Error {
  const names = namesOf(candidates)
  const how = new Set(names).size < names.length ? 'give the position of one, from 1,' : 'name one'
  return new Error(`any of ${listed(names)} could be ${what}, and they differ: ${how} with --${flag}-column`)
}
