export const code = (text: string): string => `\`${text}\``

export const codeList = (items: readonly string[]): string => items.map(code).join(', ')

/** Text from the code as Markdown, with its flags as code and nothing else read as markup. */
export function prose(text: string): string {
  return text
    .replace(/\s+/g, ' ')
    .split(/(`[^`]*`)/)
    .map((part, index) =>
      index % 2 ? part : part.replace(/[<*$]/g, '\\$&').replace(/(?<![\w-])--[a-z][-\w=]*/g, code),
    )
    .join('')
}

/** Leaves out each column that is empty in every row, and the whole table if it has no rows. */
export function table(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  if (rows.length === 0) return ''
  const isUsed = headings.map((_, column) => rows.some((row) => row[column]))
  const line = (cells: readonly string[]): string =>
    `| ${cells.flatMap((cell, column) => (isUsed[column] ? cell.replaceAll('|', '\\|') : [])).join(' | ')} |`
  return [headings, headings.map(() => '---'), ...rows].map(line).join('\n')
}

/** Empty blocks are left out. */
export function page(title: string, blocks: readonly string[]): string {
  const notice = '<!-- Generated from the code by `npm run docs`. Do not edit. -->'
  return `${[notice, `# ${title}`, ...blocks].filter(Boolean).join('\n\n')}\n`
}
