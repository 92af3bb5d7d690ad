import { status } from '@grpc/grpc-js'
import { expect, onTestFinished, test, vi } from 'vitest'
import { meshAt } from '../../../../functions/modelmesh/clients/mesh/mesh.ts'
import { unlessSilent } from '../../../../functions/modelmesh/clients/mesh/silence.ts'
import { gate } from '../../../support/sandbox.ts'
import { FakeMesh } from '../fake-mesh.ts'

test('a call that the mesh never answers fails after 10 s, and harms neither one under way nor the next', async () => {
  const mesh = await FakeMesh.start()
  onTestFinished(() => mesh.stop())
  const client = meshAt({ address: mesh.address }, new AbortController().signal)
  const ask = (vModelId) => client.getVModelStatus({ vModelId, owner: 'ksp' })
  await ask('connect')
  const [arrived, answer] = [{ hung: gate(), slow: gate() }, gate()]
  mesh.intercept = ({ request: { vModelId } }) => {
    arrived[vModelId]?.open()
    return { hung: gate().opened, slow: answer.opened }[vModelId]
  }

  vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout'] })
  onTestFinished(() => void vi.useRealTimers())
  const hung = ask('hung').catch((error) => error)
  await arrived.hung.opened
  vi.advanceTimersByTime(9000)
  const slow = ask('slow')
  await arrived.slow.opened
  vi.advanceTimersByTime(1000)
  expect(await hung).toMatchObject({ code: status.DEADLINE_EXCEEDED, message: expect.stringContaining(mesh.address) })
  answer.open()
  expect([await slow, await ask('next')]).toMatchObject([{ status: 'NOT_FOUND' }, { status: 'NOT_FOUND' }])
})

test('an address that was silent gets one call at a time until it answers', async () => {
  const timeOut = () => Promise.reject(Object.assign(new Error('late'), { code: status.DEADLINE_EXCEEDED }))
  const answer = async () => 'answered'
  for (const _ of [1, 2]) await expect(unlessSilent('silent:1', timeOut)).rejects.toThrow('late')
  const held = gate()
  const trial = unlessSilent('silent:1', () => held.opened)
  await expect(unlessSilent('silent:1', answer)).rejects.toThrow('did not answer its last call')
  expect(await unlessSilent('other:1', answer)).toBe('answered')
  held.open()
  await trial
  expect(await Promise.all([1, 2].map(() => unlessSilent('silent:1', answer)))).toEqual(['answered', 'answered'])
})
