import { Readable } from 'node:stream'
import { fixedClock } from 'ebbtide/testing'
import { expect, onTestFinished } from 'vitest'
import { NutanixCluster, NutanixFailureDomain, NutanixMachine } from '../../../functions/nutanix/api/index.ts'
import { Connections } from '../../../functions/nutanix/clients/prism/connection.ts'
import { clusterReconciler } from '../../../functions/nutanix/cluster/index.ts'
import set from '../../../functions/nutanix/index.ts'
import { machineReconciler } from '../../../functions/nutanix/machine/index.ts'
import { SettingValues } from '../../../runtime/api/setting-values.ts'
import { type Environment, openEnvironment } from '../../../runtime/host/environment.ts'
import { dryRunning } from '../../../runtime/kube/dry-run.ts'
import { execute } from '../../../runtime/server/reconcile/execute.ts'
import { createLogger } from '../../../runtime/util/logger.ts'
import { capiCrds, capx16Crds } from './crds.ts'
import { addCluster, addMachine, named } from './objects.ts'
import { FakePrism } from './prism/fake.ts'

const MAX_RUNS = 80
const HOUR_MS = 3_600_000

/** A cluster that has nothing left to do still runs once an hour. */
export const isAtRest = ({ outcome, requeueAfterMs = HOUR_MS }) => outcome === 'done' && requeueAfterMs >= HOUR_MS

// Loading a trust bundle beside the system's roots is slow, so only the tests that give an endpoint do it.
const UNCHECKED = { insecure: true, additionalTrustBundle: undefined }

/** Runs the functions one run at a time, under their generated permissions, against the API server and a fake. */
export function worldOf(sandbox) {
  let environment: Environment
  return {
    async install(own = capx16Crds, capiVersion = 'v1beta1') {
      await sandbox.apply(...capiCrds(capiVersion))
      const { functions } = await sandbox.install(set, { crds: own })
      environment = await openEnvironment(set, new SettingValues({ env: functions }), { env: {} })
    },
    close: () => environment?.close(),

    /** A namespace with one cluster, its own Prism and its own clock, until the end of the test. */
    async site({ settings, ...cluster } = {}) {
      const clock = fixedClock()
      const [namespace, prism] = await Promise.all([sandbox.namespace(), FakePrism.start(clock.now)])
      onTestFinished(() => {
        prism.close()
        expect(prism.violations).toEqual([])
      })
      await addCluster(sandbox.kube, namespace, prism, { prismCentral: UNCHECKED, ...cluster })
      return new Site({ environment, kube: sandbox.kube, namespace, prism, clock, settings })
    },
  }
}

class Site {
  /** Every log line and every run's result. */
  output = []
  /** Wraps each write to Kubernetes. */
  aroundWrite
  #kept

  constructor(fields) {
    Object.assign(this, fields)
    this.restart()
  }

  /** Loses all that the process had in memory. */
  restart() {
    const connections = new Connections()
    this.functions = {
      ...set.declared,
      cluster: clusterReconciler(connections),
      machine: machineReconciler(connections),
    }
  }

  /** For tests that change nothing but NutanixMachines: each other object is fetched once, which halves their time. */
  keepSurroundings() {
    this.#kept = new Map()
  }

  async #read(request) {
    const { path } = request
    if (!this.#kept || /\/(nutanixmachines|events)\b/.test(path)) return this.environment.send(request)
    if (!this.#kept.has(path)) {
      const { status, body } = await this.environment.send(request)
      this.#kept.set(path, { status, text: await body.text() })
    }
    const { status, text } = this.#kept.get(path)
    return { status, body: Object.assign(Readable.from([Buffer.from(text)]), { text: async () => text }) }
  }

  at = (name) => ({ namespace: this.namespace, name })
  get = (kind, name) => this.kube.get(kind, this.at(name))
  patch = (kind, name, changes, subresource) => this.kube.patch(kind, this.at(name), changes, subresource)
  delete = (kind, name) => this.kube.delete(kind, this.at(name))
  create = (kind, name, { metadata, ...rest }) =>
    this.kube.create(kind, { metadata: { ...this.at(name), ...metadata }, ...rest })
  add = (name = 'm', options = {}) => addMachine(this.kube, this.namespace, name, options)
  addDomain = (name = 'fd1', { element = 'pe', subnet = 'net', metadata } = {}) =>
    this.create(NutanixFailureDomain, name, {
      metadata,
      spec: { prismElementCluster: named(element), subnets: [named(subnet)] },
    })
  machine = (name = 'm') => this.get(NutanixMachine, name)
  cluster = () => this.get(NutanixCluster, 'infra')

  /** The name `infra` is the cluster's, one that starts with `fd` a failure domain's, and any other a machine's. */
  async run(key = 'm', { signal = new AbortController().signal, dryRun = false } = {}) {
    const { environment, aroundWrite } = this
    const name = key === 'infra' ? 'cluster' : key.startsWith('fd') ? 'failure-domain' : 'machine'
    const log = createLogger('debug', { write: (line) => this.output.push(line) })
    const send = (request) => {
      if (request.method === 'GET') return this.#read(request)
      return aroundWrite ? aroundWrite(request, () => environment.send(request)) : environment.send(request)
    }
    const settings = new SettingValues({ env: this.settings })
    const host = {
      ...environment,
      settings,
      dryRun,
      now: this.clock.now,
      send: dryRun ? dryRunning(send, () => {}) : send,
    }
    const declaration = this.functions[name]
    const keys = { form: 'object', kind: {} }
    const result = await execute({ host, name, declaration, key: this.at(key), log }, { keys }, signal)
    this.output.push(JSON.stringify(result))
    return result
  }

  /** Runs a key as the bridge would, moving the clock by each wait, until it rests. Returns its object. */
  async settle(key = 'm', { stepMs = 0, afterRun } = {}) {
    let result = {}
    for (let runs = 0; runs < MAX_RUNS; runs++) {
      result = await this.run(key)
      await afterRun?.(result)
      if (isAtRest(result)) {
        if (key.startsWith('fd')) return this.get(NutanixFailureDomain, key)
        return key === 'infra' ? this.cluster() : this.machine(key)
      }
      this.clock.advance(Math.max(stepMs, result.requeueAfterMs ?? 1000))
    }
    throw new Error(`${key} did not settle: ${JSON.stringify(result)}`)
  }

  /** A machine that is ready, and its VM. */
  async running(name = 'm', options = {}) {
    await this.add(name, options)
    expect((await this.settle(name, { stepMs: 3000 })).status).toMatchObject({ ready: true })
    return this.prism.named(`${name}-vm`)[0]
  }

  /** What `clusterctl move` leaves: the same metadata and spec, with a new UID and no status. */
  async move(name) {
    const { metadata, spec } = await this.machine(name)
    const { labels, annotations, finalizers, ownerReferences } = metadata
    await this.patch(NutanixMachine, name, { metadata: { finalizers: null } })
    await this.delete(NutanixMachine, name)
    await this.create(NutanixMachine, name, { metadata: { labels, annotations, finalizers, ownerReferences }, spec })
  }
}
