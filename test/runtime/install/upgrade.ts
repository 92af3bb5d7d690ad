import { readFileSync } from 'node:fs'
import { ConfigMap } from 'ebbtide/kinds'
import { expect, test } from 'vitest'
import { ebbtide, ROOT } from '../../support/cli.ts'
import { attempt, chart, documentsIn, file, objects, printed, run, sandbox } from './tools.ts'

const GUIDE = readFileSync(`${ROOT}docs/how-to/upgrade.md`, 'utf8')

/** The first commands under a heading of the guide. */
function commandsUnder(heading, namespace) {
  const [, commands] = /```sh\n(.*?)```/s.exec(GUIDE.slice(GUIDE.indexOf(`## ${heading}`)))
  return commands.replaceAll('NAMESPACE', namespace).replaceAll('SET', 'nutanix')
}

/** With the labels and selectors of 0.1.0. */
function asReleased(manifests) {
  const old = manifests
    .replace(/^.*app\.kubernetes\.io\/(name|instance): .*\n/gm, '')
    .replace(
      /^( *)ebbtide\.dev\/installation: (.*)$/gm,
      '$1app.kubernetes.io/name: $2\n$1app.kubernetes.io/instance: $2',
    )
  return { apiVersion: 'v1', kind: 'List', items: documentsIn(old) }
}

test.each(['kubectl', 'helm'])(
  'the documented step replaces the old selectors, and %s then rolls the Pods',
  async (tool) => {
    const namespace = await sandbox.namespace()
    const print = (image) =>
      printed('nutanix', `--image=${image}`, '--mode=deployment', `--namespace=${namespace}`, '--skip-crds')
    const apply = async (manifests) => attempt('kubectl', 'apply', '--server-side', '-f', await file(manifests))
    const rolledOut = () => run('kubectl', 'rollout', 'status', 'deployment', '-n', namespace)
    const pods = () => objects('pods', '-n', namespace)
    expect(await apply(asReleased(await print('set:old')))).toMatchObject({ code: 0 })
    await rolledOut()
    const state = await sandbox.kube.create(ConfigMap, { metadata: { namespace, name: 'nutanix.bridge.keys' } })
    const old = (await pods()).map(({ metadata }) => metadata.uid)

    await run('sh', '-ec', commandsUnder('From 0.1.0', namespace))
    expect([await objects('deployments', '-n', namespace), (await pods()).map(({ metadata }) => metadata.uid)]).toEqual(
      [[], old],
    )

    if (tool === 'kubectl') expect(await apply(await print('set:new'))).toMatchObject({ code: 0 })
    else {
      const values = await file({ image: { repository: 'set', tag: 'new' }, mode: 'deployment', skipCrds: true })
      const isHelm3 = (await run('helm', 'version', '--short')).startsWith('v3')
      const install = commandsUnder('From plain manifests to Helm', namespace).replace(
        isHelm3 ? '--force-conflicts' : '',
        '',
      )
      await run('sh', '-ec', install.replace('charts/nutanix', chart('nutanix')).replace('values.yaml', values))
    }
    await rolledOut()
    // Two each of the bridge, the functions and the webhooks.
    await expect
      .poll(async () => (await pods()).map(({ spec }) => spec.containers[0].image))
      .toEqual(Array(6).fill('set:new'))

    const undeployed = await ebbtide(['undeploy', 'nutanix', `--namespace=${namespace}`], {
      KUBECONFIG: sandbox.kubeconfig,
    })
    expect([undeployed.code, await pods()], undeployed.stderr).toEqual([0, []])
    expect(await sandbox.kube.get(ConfigMap, state.metadata)).toEqual(state)
  },
)
