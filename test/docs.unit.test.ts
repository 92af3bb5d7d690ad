import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { generatedPages } from '../scripts/docs/pages.ts'

const NOT_OURS = ['.git', 'node_modules', 'dist', 'bundle']

function markdownUnder(directory) {
  return readdirSync(directory, { withFileTypes: true }).flatMap((entry) => {
    const path = join(directory, entry.name)
    if (entry.isDirectory()) return NOT_OURS.includes(entry.name) ? [] : markdownUnder(path)
    return path.endsWith('.md') ? [path] : []
  })
}

const withoutCodeBlocks = (text) => text.replace(/^ *```.*?^ *```/gms, '')
const PAGES = new Map(markdownUnder('.').map((path) => [path, withoutCodeBlocks(readFileSync(path, 'utf8'))]))

/** As GitHub makes them: a heading that repeats gets a number. */
function anchorsOf(text) {
  const slugs = [...text.matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/\]\(.*?\)|[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  )
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((each) => each === slug).length
    return earlier ? `${slug}-${earlier}` : slug
  })
}

/** The relative links and images of a page, with their paths from the repository's root. */
function linksOf(page) {
  const found = PAGES.get(page)
    .replace(/`[^`]*`/g, '')
    .matchAll(/\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: (\S+)/gm)
  return [...found]
    .map(([, inline, reference]) => inline ?? reference)
    .filter((target) => !/^[a-z]+:/.test(target))
    .map((target) => {
      const [file, anchor] = target.split('#')
      return { page, target, path: file ? join(dirname(page), file) : page, anchor }
    })
}

test('the generated reference is what `npm run docs` would write', async () => {
  const generated = await generatedPages()
  const marked = [...PAGES].filter(([, text]) => text.startsWith('<!-- Generated')).map(([path]) => path)
  expect(marked.sort()).toEqual([...generated.keys()].sort())
  for (const [path, text] of generated) expect(readFileSync(path, 'utf8'), `${path}: run npm run docs`).toBe(text)
})

test('every relative link leads to a file, and to a heading in it', () => {
  const links = [...PAGES.keys()].flatMap(linksOf)
  const works = ({ path, anchor }) => (anchor ? anchorsOf(PAGES.get(path) ?? '').includes(anchor) : existsSync(path))
  expect(links.length).toBeGreaterThan(100)
  expect(links.filter((link) => !works(link)).map(({ page, target }) => `${page}: ${target}`)).toEqual([])
})

test('the index links to every page of the docs', () => {
  const linked = ['docs/README.md', ...linksOf('docs/README.md').map(({ path }) => path)]
  expect([...PAGES.keys()].filter((page) => page.startsWith('docs/') && !linked.includes(page))).toEqual([])
})
