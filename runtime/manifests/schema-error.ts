/** A zod schema that has no counterpart in a CustomResourceDefinition. */
export class SchemaError extends Error {
  override readonly name = 'SchemaError'

  constructor(path: string, why: string) {
    super(`Kubernetes cannot express the schema at ${path}: ${why}`)
  }
}
