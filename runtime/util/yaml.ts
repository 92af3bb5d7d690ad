import { Composer, type CST, type Document, isNode, isScalar, Lexer, LineCounter, Parser, visit } from 'yaml'
import { messageOf, truncate } from './errors.ts'
import { LIMITS, TooLargeError } from './limits.ts'

interface YamlOptions {
  /** Every scalar is text, so `1.10` and `010` stay as they were typed. */
  readonly scalarsAsText?: boolean
  /** Only a number or a boolean that would print otherwise is text: `1.10` and `010`, but not `1.5` or `null`. */
  readonly keepSpelling?: boolean
}

const FENCE = /^\s*```/
/** A line's indentation, dashes and key. */
const BEFORE_VALUE = /^[ \u00A0]*(?:-[ \u00A0]+){0,9}(?:[\w./-]+:[ \u00A0]+)?/gm

/** Parses one YAML document that a person wrote, within the limits on size, depth and aliases, and in linear time. */
export function parseYaml(text: string, options: YamlOptions = {}): unknown {
  if (Buffer.byteLength(text) > LIMITS.configFileBytes) throw new TooLargeError('the YAML', LIMITS.configFileBytes)
  if (FENCE.test(text)) throw new SyntaxError('invalid YAML: it starts with a Markdown code fence: remove those lines')
  // Text that is pasted from a web page has no-break spaces, which YAML reads as letters.
  const spaced = text.replace(BEFORE_VALUE, (lead) => lead.replaceAll('\u00A0', ' '))
  return read(spaced, options, 'strict')
}

/** As kubectl reads its own files: of any size, the first document alone, and the last of a repeated key. */
export function parseLooseYaml(text: string): unknown {
  return read(text, {}, 'loose')
}

function read(text: string, options: YamlOptions, manner: 'strict' | 'loose'): unknown {
  const schema = options.scalarsAsText ? 'failsafe' : 'core'
  // Editors add the byte-order mark, and old Macs end lines with a bare CR, which the parser reads as text.
  const cleaned = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n')
  const lines = new LineCounter()
  const lineAt = (offset = 0): string => `line ${lines.linePos(offset).line}`
  // The library's own check for repeated keys is quadratic, and so is its way of making text of a key that is a map.
  const composer = new Composer({ schema, merge: true, logLevel: 'error', uniqueKeys: false, stringKeys: true })
  try {
    let value: unknown = null
    let isFirst = true
    for (const document of composer.compose(tokensOf(cleaned, lines), true, cleaned.length)) {
      const [error] = document.errors
      if (error)
        throw new Error(`${error.message} at ${lineAt(error.pos[0])}, column ${lines.linePos(error.pos[0]).col}`)
      if (isFirst) {
        checkNodes(document, manner, lineAt)
        if (options.keepSpelling) keepSpelling(document)
        value = document.toJS({ maxAliasCount: LIMITS.yamlAliases })
      } else if (!isScalar(document.contents) || document.contents.source) {
        throw new Error(`expected one document, and another starts at ${lineAt(document.range[0])}`)
      }
      if (manner === 'loose') break
      isFirst = false
    }
    return value
  } catch (error) {
    throw new SyntaxError(`invalid YAML: ${truncate(messageOf(error).split('\n')[0] ?? '', 300)}`)
  }
}

/** Stops at the limits before anything recurses, because running out of stack there can abort the process. */
function* tokensOf(text: string, lines: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine)
  lines.addNewLine(0)
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme)
    // The stack also holds the document, and the scalar that is being read.
    const depth = parser.stack.length - (parser.stack.at(-1)?.type.endsWith('scalar') ? 2 : 1)
    if (depth > LIMITS.yamlDepth) throw new Error(`it is nested deeper than the limit of ${LIMITS.yamlDepth} levels`)
  }
  yield* parser.end()
}

function keepSpelling(document: Document): void {
  visit(document, {
    Scalar(_, node) {
      const isConverted = typeof node.value === 'number' || typeof node.value === 'boolean'
      if (isConverted && String(node.value) !== node.source) node.value = node.source
    },
  })
}

function checkNodes(document: Document, manner: 'strict' | 'loose', lineAt: (offset?: number) => string): void {
  let aliases = 0
  visit(document, {
    Alias(_, { source, range }, ancestors) {
      // The library searches the document for each one.
      if (++aliases > LIMITS.yamlAliasesInAll) throw new Error(`it has more than ${LIMITS.yamlAliasesInAll} aliases`)
      if (ancestors.some((node) => isNode(node) && 'anchor' in node && node.anchor === source)) {
        throw new Error(`the alias at ${lineAt(range?.[0])} is inside what it refers to`)
      }
    },
    Map(_, { items }) {
      const keys = new Set<unknown>()
      for (const { key } of manner === 'strict' ? items : []) {
        if (!isScalar(key) || key.value === '<<') continue
        if (keys.has(key.value)) throw new Error(`Map keys must be unique at ${lineAt(key.range?.[0])}`)
        keys.add(key.value)
      }
    },
  })
}
