import type { KubeClient } from '../../runtime/kube/client.ts'
import { builtInKinds, kindsModule } from './kinds.ts'
import { OpenApi } from './openapi.ts'
import { schemasModule } from './schemas.ts'
import { typeModules } from './types.ts'

/** The files that follow from an API server's OpenAPI, by path. */
export async function generatedFiles(kube: Pick<KubeClient, 'request'>): Promise<Map<string, string>> {
  const request = { method: 'GET', path: '/openapi/v2', headers: { accept: 'application/json' } } as const
  const api = OpenApi.parse(await kube.request('get the OpenAPI document', request))
  return new Map([
    ['runtime/kinds.ts', kindsModule(api)],
    ['runtime/openapi/embedded.ts', schemasModule(api)],
    ['docs/reference/kinds.md', kindsPage(api)],
    ...[...typeModules(api)].map(([module, text]) => [`runtime/openapi/types/${module}.ts`, text] as const),
  ])
}

function kindsPage(api: OpenApi): string {
  const rows = builtInKinds(api).map(
    ({ exported, apiVersion, namespaced, module }) =>
      `| \`${exported}\` | \`${apiVersion}\` | ${namespaced ? 'Namespaced' : 'Cluster'} | \`ebbtide/types/${module}\` |\n`,
  )
  return `<!-- Written by \`npm run kinds\`. Do not edit. -->

# Built-in kinds

\`ebbtide/kinds\` has the kinds that Kubernetes ${api.info.version} serves by default. The last column has the types of their parts.

| Export | API version | Scope | Types |
| --- | --- | --- | --- |
${rows.join('')}`
}
