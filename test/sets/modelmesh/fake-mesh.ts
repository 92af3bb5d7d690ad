import { isDeepStrictEqual, promisify } from 'node:util'
import { Server, ServerCredentials, status } from '@grpc/grpc-js'
import { decode, encode } from '../../../functions/modelmesh/clients/grpc.ts'
import { MESH_METHODS } from '../../../functions/modelmesh/clients/mesh/wire.ts'
import { freePort } from '../../../runtime/sandbox/waiting.ts'

const refusal = (code, details) => Object.assign(new Error(details), { code })

/**
 * A fake model-mesh on loopback. It keeps vmodels and models, loads a model in `loadMs`, fails one whose path
 * has "broken" in it, and writes its records to etcd. Like the mesh, it writes nothing when a first load succeeds.
 */
export class FakeMesh {
  vModels = new Map()
  models = new Map()
  calls = []
  /** Awaited on each call: it may take its time, throw, or return the reply to give in place of the usual one. */
  intercept = undefined
  loadMs = 20
  port = 0
  #options
  #server
  #timers = new Set()
  #writes = Promise.resolve()

  /** @param options `etcd` and the `base` of its keys; `tls` as `{ cert, key, clientCa }`. */
  static async start(options = {}) {
    const mesh = new FakeMesh()
    mesh.#options = options
    mesh.port = await freePort()
    await mesh.listen()
    return mesh
  }

  get address() {
    return `127.0.0.1:${this.port}`
  }

  /** Also restarts it after `close`, on the same port and with the state that the mesh would find in etcd. */
  async listen() {
    const { tls } = this.#options
    this.#server = new Server()
    for (const [name, { path, proto, request, response }] of Object.entries(MESH_METHODS)) {
      const handle = async (call) => {
        const noted = {
          name,
          request: decode(proto, request, call.request),
          bytes: call.request,
          host: call.getHost(),
          msLeft: call.getDeadline() - Date.now(),
        }
        this.calls.push(noted)
        return (await this.intercept?.(noted)) ?? this[name](noted.request)
      }
      const handler = (call, done) => void handle(call).then((reply) => done(null, reply), done)
      this.#server.register(
        path,
        handler,
        (reply) => encode(proto, response, reply),
        (bytes) => bytes,
        'unary',
      )
    }
    const pair = tls && { cert_chain: Buffer.from(tls.cert), private_key: Buffer.from(tls.key) }
    const credentials = tls
      ? ServerCredentials.createSsl(Buffer.from(tls.clientCa), [pair], true)
      : ServerCredentials.createInsecure()
    await promisify(this.#server.bindAsync.bind(this.#server))(this.address, credentials)
  }

  /** Another ready address of the same mesh, as a further Pod gives. It is in plain text, and lasts until `close`. */
  async addPod() {
    const bind = promisify(this.#server.bindAsync.bind(this.#server))
    return { port: await bind('127.0.0.1:0', ServerCredentials.createInsecure()) }
  }

  close() {
    this.#server.forceShutdown()
  }

  async stop() {
    this.close()
    for (const timer of this.#timers) clearTimeout(timer)
    await this.#writes
  }

  callsOf(name, vModelId) {
    return this.calls.filter(
      (call) => call.name === name && call.request.vModelId === (vModelId ?? call.request.vModelId),
    )
  }

  setVModel({ vModelId, owner, targetModelId, modelInfo, loadNow }) {
    const known = this.models.get(targetModelId)
    const vModel = this.vModels.get(vModelId) ?? { owner, active: targetModelId }
    if (vModel.owner !== owner) throw refusal(status.ALREADY_EXISTS, 'the vmodel has another owner')
    if (known && !isDeepStrictEqual(known.info, modelInfo)) throw refusal(status.ALREADY_EXISTS, 'the model differs')
    if (!known) {
      this.models.set(targetModelId, { info: modelInfo, status: 'NOT_LOADED' })
      this.#record(`registry/${targetModelId}`, {})
    }
    if (vModel.target !== targetModelId) {
      const replaced = vModel.target
      vModel.target = targetModelId
      if (this.models.get(vModel.active).status !== 'LOADED') vModel.active = targetModelId
      if (replaced && replaced !== vModel.active) this.#dropModel(replaced)
      this.#saveVModel(vModelId, vModel)
    }
    if (loadNow || vModel.active !== targetModelId) this.#load(vModelId, targetModelId)
    return this.getVModelStatus({ vModelId, owner })
  }

  getVModelStatus({ vModelId, owner }) {
    const vModel = this.vModels.get(vModelId)
    if (vModel?.owner !== owner) return {}
    const { active, target } = vModel
    const hasFailed = this.models.get(target).status === 'LOADING_FAILED'
    return {
      status: active === target ? 'DEFINED' : hasFailed ? 'TRANSITION_FAILED' : 'TRANSITIONING',
      owner,
      activeModelId: active,
      targetModelId: target,
      activeModelStatus: this.#statusOf(active),
      targetModelStatus: active === target ? undefined : this.#statusOf(target),
    }
  }

  deleteVModel({ vModelId, owner }) {
    const vModel = this.vModels.get(vModelId)
    if (vModel?.owner !== owner) return {}
    this.vModels.delete(vModelId)
    this.#record(`vmodels/${vModelId}`)
    for (const id of [vModel.active, vModel.target]) this.#dropModel(id)
    return {}
  }

  #statusOf(id) {
    const { status, time } = this.models.get(id)
    const modelCopyInfos = status === 'NOT_LOADED' ? [] : [{ location: 'fake', copyStatus: status, time }]
    return { status, modelCopyInfos, errors: status === 'LOADING_FAILED' ? ['the weights are broken'] : [] }
  }

  #load(vModelId, id) {
    const model = this.models.get(id)
    if (model.status !== 'NOT_LOADED') return
    Object.assign(model, { status: 'LOADING', time: Date.now() })
    const finish = () => {
      const vModel = this.vModels.get(vModelId)
      if (this.models.get(id) !== model) return
      model.status = model.info.path.includes('broken') ? 'LOADING_FAILED' : 'LOADED'
      if (model.status === 'LOADING_FAILED') return this.#record(`registry/${id}`, { failed: true })
      if (vModel.active === id) return
      this.#dropModel(vModel.active)
      this.#saveVModel(vModelId, { ...vModel, active: id })
    }
    if (this.loadMs === 0) finish()
    else this.#timers.add(setTimeout(finish, this.loadMs))
  }

  #dropModel(id) {
    if (this.models.delete(id)) this.#record(`registry/${id}`)
  }

  #saveVModel(name, vModel) {
    this.vModels.set(name, vModel)
    this.#record(`vmodels/${name}`, { o: vModel.owner, amid: vModel.active, tmid: vModel.target })
  }

  /** Without a value it deletes the key. */
  #record(key, value = undefined) {
    const { etcd, base } = this.#options
    if (!etcd) return
    this.#writes = this.#writes.then(() =>
      value ? etcd.put(`${base}/${key}`, JSON.stringify(value)) : etcd.delete(`${base}/${key}`),
    )
  }

  /** Resolves when etcd has all that was written so far. */
  flushed() {
    return this.#writes
  }
}
