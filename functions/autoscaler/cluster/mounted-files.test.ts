import { expect, test } from 'vitest'
import { keysMountedAt } from './mounted-files.ts'

const volumes = [
  { name: 'plain', configMap: { name: 'a' } },
  { name: 'renamed', configMap: { name: 'b', items: [{ key: 'k', path: 'sub/c.yaml' }] } },
  { name: 'both', projected: { sources: [{ secret: {} }, { configMap: { name: 'c' } }] } },
]
const mount = (name, mountPath, subPath = undefined) => ({ name, mountPath, subPath })

test.each([
  ['/etc/v/c.yaml', [mount('plain', '/etc/v/')], [{ name: 'a', key: 'c.yaml' }]],
  ['/etc/c.yaml', [mount('plain', '/etc/c.yaml', 'k')], [{ name: 'a', key: 'k' }]],
  ['/etc/sub/c.yaml', [mount('renamed', '/etc')], [{ name: 'b', key: 'k' }]],
  ['./v/c.yaml', [mount('plain', '/app'), mount('both', '/app/v')], [{ name: 'c', key: 'c.yaml' }]],
  ['/etc/vllm/c.yaml', [mount('plain', '/etc/v')], []],
  ['/etc/v/c.yaml', [mount('plain', '/etc'), mount('claim', '/etc/v')], []],
])('%s under %j is %j', (file, volumeMounts, keys) => {
  expect(keysMountedAt(file, { workingDir: '/app', volumeMounts }, volumes)).toEqual(keys)
})
