import { messageOf } from 'ebbtide'
import type { Cell, Table } from './table.ts'

type Fields = Readonly<Record<string, unknown>>

const DEEPEST = 6
const MOST_FIELDS = 2000
/** Blank, a comment, or the fence of a block that was copied. */
const NO_RECORD = /^\s*($|#|\/\/|```)/

const isObject = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

export function isJson(firstLines: readonly string[]): boolean {
  return /^\s*(\{|\[\s*(\{|$))/.test(firstLines.find((line) => !NO_RECORD.test(line)) ?? '')
}

function addPaths(fields: Fields, above: readonly string[], paths: Map<string, readonly string[]>): void {
  for (const [key, value] of Object.entries(fields)) {
    const path = [...above, key]
    if (isObject(value) && path.length < DEEPEST) addPaths(value, path, paths)
    else if (paths.size < MOST_FIELDS) paths.set(path.join('.'), path)
  }
}

function cellAt(fields: Fields, path: readonly string[]): Cell {
  let value: unknown = fields
  for (const key of path) value = isObject(value) ? value[key] : undefined
  if (typeof value === 'number') return value
  if (typeof value === 'string') return value.trim()
  return value === undefined || value === null
    ? ''
    : Array.isArray(value)
      ? '[…]'
      : isObject(value)
        ? '{…}'
        : `${value}`
}

function parse(text: string, line: number): unknown {
  try {
    return JSON.parse(text)
  } catch (error) {
    throw new Error(`line ${line}: expected one JSON object a line, as \`jq -c\` writes them: ${messageOf(error)}`)
  }
}

/** A nested field is named by its path, as in `usage.prompt_tokens`. */
export const JSON_LINES: Table<Fields> = {
  format: 'JSON Lines',
  headerLine: 1,
  hasDecimalComma: false,
  rowAt(text, line) {
    if (!text.startsWith('{') && NO_RECORD.test(text)) return undefined
    if (text.startsWith('['))
      throw new Error(`line ${line}: it begins a JSON array: write one object a line, as \`jq -c '.[]'\` does`)
    // Files that were joined keep their byte-order marks, which count as spaces.
    const fields = parse(text.trim(), line)
    if (!isObject(fields)) throw new Error(`line ${line}: expected a JSON object`)
    return { line, fields }
  },
  columnsOf(sample) {
    const paths = new Map<string, readonly string[]>()
    for (const { fields } of sample) addPaths(fields, [], paths)
    return [...paths].map(([name, path]) => ({ name, read: (fields) => cellAt(fields, path) }))
  },
  end() {},
}
