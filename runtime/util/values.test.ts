import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { Quantity } from '../kube/quantity.ts'
import { formatRequirements, matchesSelector, SelectorError, toRequirements } from '../kube/selector.ts'
import { byteOrder } from './collections.ts'
import { formatDuration, parseDuration } from './duration.ts'
import { truncate } from './errors.ts'
import { parseJson } from './json.ts'
import { parseYaml } from './yaml.ts'

const textOf = (characters) => fc.string({ unit: fc.constantFrom(...characters), maxLength: 12 })

describe('durations', () => {
  test.each([
    ['0', 0],
    ['90s', 90_000],
    ['1h30m', 5_400_000],
    ['-1.5h', -5_400_000],
    ['+.5s', 500],
    ['1500µs', 1.5],
    ['1ms1ms', 2],
    ['2.3s', 2300],
  ])('%s is %d ms', (text, ms) => {
    expect(parseDuration(text)).toBe(ms)
  })

  test.each(['', '30', 's', '1d', '1 s', '1S', '.s', '1e3s', '--1s', '1s-', '3000000h'])(
    '%j is refused, as in Go',
    (text) => {
      expect(parseDuration(text)).toBeUndefined()
    },
  )

  test('come back from their text, and any text gives a finite number or a refusal', () => {
    fc.assert(fc.property(fc.integer({ min: -1e12, max: 1e12 }), (ms) => parseDuration(formatDuration(ms)) === ms))
    fc.assert(fc.property(textOf('019.+-hmsnuµ '), (text) => Number.isFinite(parseDuration(text) ?? 0)))
  })
})

describe('quantities', () => {
  const q = (text) => Quantity.parse(text)

  test('are exact where doubles are not', () => {
    expect(String(q('0.1').plus(q('0.2')))).toBe('300m')
    expect(q('9007199254740993').minus(q('9007199254740992')).value).toBe(1n)
    expect([q('1Gi').times(3).toJSON(), q('1.1m').milliValue, q('12e2').value, q('1E').value]).toEqual([
      '3Gi',
      2n,
      1200n,
      10n ** 18n,
    ])
    expect([q('1Ki').compare(q('1k')), q(2).compare(q('2000m')), q('-1').compare(q('0'))]).toEqual([1, 0, -1])
  })

  test.each(['', 'Gi', '1gi', '1K', '1 Gi', '1e', '1e999999', '0x10', '.'])('%j is refused', (text) =>
    expect(q(text)).toBeUndefined(),
  )

  test('keep their value through their text, whatever was typed', () => {
    fc.assert(
      fc.property(textOf('0159.+-eEmkMGi'), (text) => {
        const quantity = q(text)
        return !quantity || q(String(quantity)).compare(quantity) === 0
      }),
      { numRuns: 2000 },
    )
  })
})

describe('selectors', () => {
  test('are read in all three forms', () => {
    const forms = [
      { a: 'x' },
      { matchLabels: { a: 'x' } },
      'a == x, !b, c notin (1, 2)',
      { matchExpressions: [{ key: 'a', operator: 'Exists' }] },
    ]
    expect(forms.map((form) => [matchesSelector(form, { a: 'x' }), matchesSelector(form, undefined)])).toEqual(
      Array(4).fill([true, false]),
    )
  })

  test('never let a value add a clause, and never drop a label whose value is missing', () => {
    expect(() => toRequirements({ a: 'x,b=y' })).toThrow('not a valid value')
    expect(() => toRequirements({ a: undefined })).toThrow('not a valid value')
  })

  test('are refused, or mean the same once written out again', () => {
    fc.assert(
      fc.property(textOf(['a', 'b', '=', '!', ',', ' in ', ' notin ', '(', ')', ' ', '/']), (text) => {
        let requirements: ReturnType<typeof toRequirements>
        try {
          requirements = toRequirements(text)
        } catch (error) {
          return error instanceof SelectorError
        }
        expect(toRequirements(formatRequirements(requirements))).toEqual(requirements)
      }),
      { numRuns: 2000 },
    )
  })
})

describe('JSON and YAML', () => {
  test('JSON is read as JSON.parse reads it, up to 200 levels, and brackets in strings are not levels', () => {
    fc.assert(fc.property(fc.json(), (text) => void expect(parseJson(text, 'it')).toEqual(JSON.parse(text))))
    const nested = (levels) => `${'['.repeat(levels)}"\\"[[[\\\\"${']'.repeat(levels)}`
    expect(parseJson(nested(200), 'it')).toBeInstanceOf(Array)
    expect(() => parseJson(nested(201), 'it')).toThrow('limit of 200')
  })

  test('an error never quotes the text', () => {
    expect(() => parseJson('{"password": hunter2}', 'it')).toThrow(/^it is not valid JSON( at position \d+)?$/)
    expect(() => parseYaml('password: "hunter2')).toThrow(/^invalid YAML: (?!.*hunter2)[^\n]*line 1[^\n]*$/)
  })

  test('a second YAML document is refused, with its line', () => {
    expect(() => parseYaml('a: 1\n---\nb: 2')).toThrow('expected one document, and another starts at line 2')
  })

  test('YAML that multiplies its aliases, or nests without end, is refused', () => {
    const levels = Array.from(
      { length: 12 },
      (_, level) => `l${level + 1}: &l${level + 1} [${Array(9).fill(`*l${level}`)}]`,
    )
    expect(() => parseYaml(['l0: &l0 [x]', ...levels].join('\n'))).toThrow(/alias/i)
    expect(() => parseYaml('['.repeat(50_000))).toThrow('invalid YAML')
  })

  test('YAML is read up to 100 levels, in either style, and again after a refusal', () => {
    const styles = [(levels) => `${'['.repeat(levels)}x${']'.repeat(levels)}`, (levels) => `${'- '.repeat(levels)}x`]
    for (const nested of styles) {
      for (const levels of [101, 1500, 1500]) expect(() => parseYaml(nested(levels))).toThrow('limit of 100 levels')
      expect(parseYaml(nested(100)).flat(100)).toEqual(['x'])
    }
  })

  test('YAML may end with an empty document, and merge maps', () => {
    expect(parseYaml('a: &a { b: 1 }\nc: { <<: *a, d: 2 }\n---\n# end\n')).toEqual({ a: { b: 1 }, c: { b: 1, d: 2 } })
  })

  test.each([
    ['a: 1\nb: 2\na: 3', 'unique at line 3'],
    ['&a [*a]', 'inside what it refers to'],
    [Array.from({ length: 1001 }, (_, index) => `- [&a${index} 1, *a${index}]`).join('\n'), '1000 aliases'],
    [
      [
        'm0: &m0 { a: 1 }',
        ...Array.from({ length: 40 }, (_, n) => `m${n + 1}: &m${n + 1} { <<: [*m${n}, *m${n}] }`),
      ].join('\n'),
      'alias',
    ],
  ])('YAML with a repeated key, or aliases past a limit, is refused: %#', (text, cause) => {
    expect(() => parseYaml(text)).toThrow(cause)
  })

  test('YAML that was pasted from a web page is read as it looks, or the code fence is named', () => {
    const pasted = 'a: 1\nb:\n  c: x_y\n  d:\n    - e: 2'.replaceAll(' ', '\u00A0').replace('_', '\u00A0')
    expect(parseYaml(pasted)).toEqual({ a: 1, b: { c: 'x\u00A0y', d: [{ e: 2 }] } })
    expect(() => parseYaml('```yaml\na: 1\n```')).toThrow('Markdown code fence')
  })

  test('any text is YAML or a syntax error', () => {
    fc.assert(
      fc.property(textOf([...'a:-[]{}&*!|>"#?, \n\r\t', '<<']), (text) => {
        try {
          parseYaml(text)
        } catch (error) {
          expect(error).toBeInstanceOf(SyntaxError)
        }
      }),
    )
  })
})

test('text is ordered by its bytes, and cut at a character', () => {
  const unicode = fc.string({ unit: 'binary' })
  fc.assert(
    fc.property(
      unicode,
      unicode,
      (a, b) => Math.sign(byteOrder(a, b)) === Buffer.compare(Buffer.from(a), Buffer.from(b)),
    ),
  )
  fc.assert(
    fc.property(unicode, (text) => Buffer.byteLength(truncate(text, 9)) <= 9 && truncate(text, 9).isWellFormed()),
  )
})
