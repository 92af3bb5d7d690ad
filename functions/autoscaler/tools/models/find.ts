import { type Context, UsageError } from 'ebbtide'
import { type Model, ModelAutoscaler } from '../../api/model-autoscaler.ts'

export const MODEL_ARGUMENT = ['<name>', 'a ModelAutoscaler, as NAME or NAMESPACE/NAME'] as const

export async function findModel(c: Pick<Context<typeof ModelAutoscaler>, 'list'>, argument = ''): Promise<Model> {
  const [, namespace, name] = /^(?:([a-z0-9-]+)\/)?([a-z0-9.-]+)$/.exec(argument) ?? []
  if (!name) throw new UsageError(`expected NAME or NAMESPACE/NAME, and got "${argument}"`)
  const found = await c.list(ModelAutoscaler, { namespace, fields: { 'metadata.name': name } })
  const [model, another] = found
  if (!model)
    throw new Error(`there is no ModelAutoscaler ${argument}: see kubectl get modelautoscalers --all-namespaces`)
  if (!another) return model
  throw new UsageError(
    `${name} is in ${found.map(({ metadata }) => metadata.namespace).join(', ')}: give NAMESPACE/${name}`,
  )
}

export const nameOf = ({ metadata }: Model): string => `${metadata.namespace}/${metadata.name}`
