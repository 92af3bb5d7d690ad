/** Text without the spaces around it, which is empty where a row has no value, or a number from JSON. */
export type Cell = string | number

export interface Row<Fields> {
  readonly line: number
  readonly fields: Fields
}

export interface Column<Fields> {
  readonly name: string
  read(fields: Fields): Cell
}

/** One file's format. It is given every line once, in order. */
export interface Table<Fields> {
  readonly format: 'CSV' | 'JSON Lines'
  readonly headerLine: number
  /** A comma is the decimal mark, and a dot groups thousands. */
  readonly hasDecimalComma: boolean
  /** The row that ends on this line, if one does. */
  rowAt(text: string, line: number): Row<Fields> | undefined
  columnsOf(sample: readonly Row<Fields>[]): Column<Fields>[]
  /** Throws if the file ends within a row. */
  end(): void
}

export function quoted(cell: Cell): string {
  return JSON.stringify(String(cell).slice(0, 60))
}

const MOST_LISTED = 30

export function listed(names: readonly string[]): string {
  const rest = names.length > MOST_LISTED ? ` and ${names.length - MOST_LISTED} more` : ''
  return names.slice(0, MOST_LISTED).map(quoted).join(', ') + rest
}
