import { readdirSync, readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { readDeclarations } from './declarations.ts'
import { expectAsReleased, section } from './snapshot.ts'

const PAGES = {
  'ebbtide/kinds': 'reference/kinds',
  'ebbtide/testing': 'reference/testing',
  'ebbtide/modelmesh': 'how-to/sets/modelmesh',
}
const manual = readdirSync('docs', { recursive: true })
  .filter((file) => file.endsWith('.md'))
  .map((file) => readFileSync(`docs/${file}`, 'utf8'))
const wordsInCode = new Set(
  manual.flatMap(
    (page) =>
      page
        .match(/```.*?```|`[^`]*`/gs)
        ?.join(' ')
        .match(/\w+/g) ?? [],
  ),
)
const entryPoints = readDeclarations((name) => wordsInCode.has(name))

test('the exports, and the members of their types that the manual shows, are as released', () =>
  expectAsReleased(
    'exports',
    entryPoints.flatMap(({ name, exports }) =>
      section(
        name,
        exports.flatMap(({ lines }) => lines),
      ),
    ),
  ))

describe.each(entryPoints)('each export of $name', ({ name, exports }) => {
  test('has a doc comment', () => {
    expect(exports.filter(({ comment }) => !comment).map((each) => each.name)).toEqual([])
  })

  test('is in the manual', () => {
    const page = readFileSync(`docs/${PAGES[name] ?? 'reference/api'}.md`, 'utf8')
    // It must start a code span, or `c.state` and an example's variable would count.
    const named = new Set([...page.replace(/```.*?```/gs, '').matchAll(/`(\w*)[^`]*`/g)].map(([, word]) => word))
    expect(exports.map((each) => each.name).filter((each) => !named.has(each))).toEqual([])
  })
})
