import { expect, test } from 'vitest'
import { passesObjectFilter, toObjectFilter } from './object-selector.ts'

test('an annotation with `except` must be there, with any other value', () => {
  const filter = toObjectFilter({ annotations: { managed: { except: ['false'] } } })
  const passes = (annotations) => passesObjectFilter(filter, { name: 'a', annotations })
  const given = [{ managed: 'true' }, { managed: '' }, { managed: 'false' }, { other: 'true' }, undefined]
  expect(given.map(passes)).toEqual([true, true, false, false, false])
})
