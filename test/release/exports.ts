import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { readDeclarations } from './declarations.ts'
import { expectAsReleased, section } from './snapshot.ts'

const PAGES = { 'ebbtide/testing': 'reference/testing', 'ebbtide/modelmesh': 'how-to/sets/modelmesh' }
const { entryPoints, reached } = readDeclarations()

test('the exports, and the types that they take and return, are as released', () =>
  expectAsReleased('exports', [
    ...entryPoints.flatMap(({ name, exports }) =>
      section(
        name,
        exports.flatMap(({ lines }) => lines),
      ),
    ),
    ...section('Not exported, but reached through the above', reached),
  ]))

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
