import fc from 'fast-check'
import { expect, test } from 'vitest'
import { splitImage } from './image.ts'

const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined })
const image = fc.record({
  repository: fc
    .tuple(
      fc.constantFrom('', 'localhost:5000/', 'Example.com/', 'example.com:443/'),
      fc.array(fc.stringMatching(/^[a-z0-9]{1,8}([-._][a-z0-9]{1,8})?$/), { minLength: 1, maxLength: 3 }),
    )
    .map(([registry, path]) => registry + path.join('/')),
  tag: optional(fc.stringMatching(/^\w[\w.-]{0,20}$/)),
  digest: optional(fc.stringMatching(/^sha256:[0-9a-f]{64}$/)),
})
const textOf = ({ repository, tag, digest }) => `${repository}${tag ? `:${tag}` : ''}${digest ? `@${digest}` : ''}`

test("an image comes back from its text, and a registry's port is never taken for a tag", () => {
  fc.assert(fc.property(image, (parts) => void expect({ ...splitImage(textOf(parts)) }).toEqual(parts)))
})

test('a space, a quote or a brace anywhere in it is refused', () => {
  fc.assert(
    fc.property(image.map(textOf), fc.nat(), fc.constantFrom(' ', '\n', '"', '{'), (text, place, stray) => {
      const at = place % (text.length + 1)
      expect(() => splitImage(text.slice(0, at) + stray + text.slice(at))).toThrow('expected [REGISTRY/]NAME')
    }),
  )
})
