import { resource } from 'ebbtide'
import { z } from 'zod'
import { useSandbox } from '../../support/sandbox.ts'
import { operateSettled } from '../widget.ts'

export const sandbox = useSandbox({ controllers: false })

export const operate = (set, options) => operateSettled(sandbox, set, options)

export const Thing = resource('serverless.example.test/v1', 'Thing', {
  spec: z.object({ size: z.int().default(1) }),
  status: z.object({ size: z.int() }),
})

export const makeThing = (namespace, name, metadata = {}, spec = {}) =>
  sandbox.kube.create(Thing, { metadata: { namespace, name, ...metadata }, spec })
