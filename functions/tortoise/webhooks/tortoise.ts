import { isDeepStrictEqual } from 'node:util'
import { type Context, messageOf, mutator, validator } from 'ebbtide'
import { Deployment } from 'ebbtide/kinds'
import { type Spec, Tortoise } from '../api/tortoise.ts'
import { faultInNew, faultInTarget, faultInUpdate, withDefaults } from '../tortoise/plan/review.ts'
import { containersOf } from '../tortoise/plan/template.ts'

type Reader = Pick<Context<typeof Deployment>, 'get'>

export const mutateTortoise = mutator(Tortoise, {
  path: '/mutate-autoscaling-mercari-com-v1beta3-tortoise',
  reads: [Deployment],
  async mutate(tortoise, c) {
    return { ...tortoise, spec: await defaulted(c, tortoise.spec) }
  },
})

export const validateTortoise = validator(Tortoise, {
  path: '/validate-autoscaling-mercari-com-v1beta3-tortoise',
  reads: [Deployment],
  async validate({ spec }, c) {
    const fault = c.oldObject ? await reviewUpdate(c, spec, c.oldObject) : await reviewNew(c, spec)
    return fault ? c.deny(fault) : undefined
  },
})

async function targetContainers(c: Reader, { targetRefs: { scaleTargetRef } }: Spec): Promise<string[]> {
  const deployment = scaleTargetRef.kind === 'Deployment' ? await c.get(Deployment, scaleTargetRef.name) : undefined
  if (!deployment?.spec) throw new Error(`there is no Deployment ${scaleTargetRef.name} in this namespace`)
  return containersOf(deployment.spec.template)
}

async function defaulted(c: Reader, spec: Spec): Promise<Spec> {
  const containers = spec.autoscalingPolicy?.length ? await targetContainers(c, spec).catch(() => undefined) : undefined
  return withDefaults(spec, containers)
}

async function reviewNew(c: Reader, spec: Spec): Promise<string | undefined> {
  return (
    faultInTarget(spec) ??
    targetContainers(c, spec).then(
      (containers) => faultInNew(spec, containers),
      (error: unknown) => `spec.targetRefs.scaleTargetRef: ${messageOf(error)}`,
    )
  )
}

/** An update that leaves the spec alone, such as one of a finalizer, passes even though the mutator has filled it in. */
async function reviewUpdate(c: Reader, spec: Spec, old: Tortoise): Promise<string | undefined> {
  const fault = faultInUpdate(spec, old)
  if (!fault || !old.spec) return fault
  return isDeepStrictEqual(spec, old.spec) || isDeepStrictEqual(spec, await defaulted(c, old.spec)) ? undefined : fault
}
