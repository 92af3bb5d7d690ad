import { z } from 'zod'
import { type Absence, isPrismError, PrismError, redact } from './errors.ts'
import { type Collection, quoted, sharedList } from './lists.ts'
import { Category, Reference, Task, Vm } from './models.ts'
import { type Call, Session } from './session.ts'

const VMS = { action: 'list VMs', path: '/vmm/v4.1/ahv/config/vms', item: Vm }
const TASKS = { action: 'list tasks', path: '/prism/v4.1/config/tasks', item: Task }
const CATEGORIES = { action: 'list categories', path: '/prism/v4.1/config/categories', item: Category }
const ACTIVE = "(status eq Prism.Config.TaskStatus'RUNNING' or status eq Prism.Config.TaskStatus'QUEUED')"
const CREATE_VM = 'create the VM'
const READ_VM = 'read the VM'
const READ_TASK = 'read a task'
const TASK_CACHE_MS = 1000

/** The category that each VM gets, with its Cluster's name as the value. */
export const CATEGORY_KEY = 'KubernetesClusterName'

export type Tagged<T> = T & { readonly etag: string | undefined }

export function segment(id: string): string {
  return encodeURIComponent(id).replaceAll('%3D', '=').replaceAll('%3A', ':')
}

/** One entity with its ETag, or `undefined` if Prism says that there is none. */
export async function read<T>(
  session: Session,
  { action, path, item }: Collection<T>,
  id: string,
  absence: Absence = 'v4',
): Promise<Tagged<T> | undefined> {
  try {
    const call = { action, path: `${path}/${segment(id)}`, absence }
    const { value, etag } = await session.call(call, z.object({ data: item }))
    return { ...value.data, etag }
  } catch (error) {
    if (isPrismError(error, 'missing')) return undefined
    throw error
  }
}

/** Prism Central's VMs, tasks and categories. A method that starts a task returns the task's id at once. */
export class Prism {
  readonly session: Session

  constructor(session: Session) {
    this.session = session
  }

  /** This client without its caches, for a decision that is final. */
  uncached(): Prism {
    return new Prism(new Session(this.session.connection, { ...this.session.options, isUncached: true }))
  }

  /** Reads by id are rate-limited, so it pays to learn what one can from a list that runs share. */
  get prefersLists(): boolean {
    return this.session.connection.limiter.isLimited(READ_VM)
  }

  /** How long this machine should wait before it starts to create its VM. */
  bookCreate(who: string): number {
    return this.session.connection.limiter.book(CREATE_VM, who, this.session.options.now())
  }

  createVm(call: Required<Pick<Call, 'body' | 'requestId' | 'secrets' | 'sendBy'>>): Promise<string> {
    return this.#post({ ...call, action: CREATE_VM, path: VMS.path, absence: 'v4' })
  }

  vmsNamed(name: string): Promise<Vm[]> {
    return sharedList(this.session, VMS, `name eq ${quoted(name)}`, (vm) => vm.name === name)
  }

  vm(id: string): Promise<Tagged<Vm> | undefined> {
    return read(this.session, { ...VMS, action: READ_VM }, id, 'vm')
  }

  powerOn(vm: Tagged<Vm>): Promise<string> {
    const path = `${VMS.path}/${segment(vm.extId)}/$actions/power-on`
    return this.#post({ action: 'power on the VM', path, etag: etagOf(vm, 'VM'), absence: 'vm' })
  }

  detach(volumeGroup: string, { extId }: Vm): Promise<string> {
    const path = `/volumes/v4.1/config/volume-groups/${segment(volumeGroup)}/$actions/detach-vm`
    return this.#post({ action: 'detach a volume group', path, body: { extId } })
  }

  deleteVm(vm: Tagged<Vm>): Promise<string> {
    const path = `${VMS.path}/${segment(vm.extId)}`
    return this.#post({ action: 'delete the VM', method: 'DELETE', path, etag: etagOf(vm, 'VM'), absence: 'vm' })
  }

  async task(id: string): Promise<Task | undefined> {
    const active = this.session.connection.limiter.isLimited(READ_TASK) ? await this.recentTasks() : []
    return active.find(({ extId }) => extId === id) ?? read(this.session, { ...TASKS, action: READ_TASK }, id)
  }

  errorOf(task: Task, secrets: readonly string[] = []): string {
    return redact(task.error, [...this.session.connection.secrets, ...secrets])
  }

  activeTasks(): Promise<Task[]> {
    return sharedList(this.session, TASKS, ACTIVE, () => true)
  }

  /** The active tasks as of a moment ago. Good for deciding to wait, and never for deciding that no VM will come. */
  async recentTasks(): Promise<readonly Task[]> {
    const { connection, options } = this.session
    if (connection.taskCache && Math.abs(options.now() - connection.taskCache.at) < TASK_CACHE_MS)
      return connection.taskCache.tasks
    const tasks = await this.activeTasks()
    connection.taskCache = { at: options.now(), tasks }
    return tasks
  }

  /** As `activeTasksOn`, but from `recentTasks` where lists are rate-limited. */
  async recentTasksOn(id: string): Promise<Task[]> {
    const { connection, options } = this.session
    if (options.isUncached || !connection.limiter.isLimited(TASKS.action)) return this.activeTasksOn(id)
    return (await this.recentTasks()).filter((task) => affects(task, id))
  }

  activeTasksOn(id: string): Promise<Task[]> {
    const filter = `entitiesAffected/any(a:a/extId eq ${quoted(id)}) and ${ACTIVE}`
    return sharedList(this.session, TASKS, filter, (task) => affects(task, id))
  }

  async categoryId(key: string, value: string): Promise<string | undefined> {
    const filter = `key eq ${quoted(key)} and value eq ${quoted(value)}`
    const [first] = await sharedList(this.session, CATEGORIES, filter, (it) => it.key === key && it.value === value)
    return first?.extId
  }

  async ensureCategory(key: string, value: string): Promise<string> {
    const existing = await this.categoryId(key, value)
    if (existing) return existing
    const body = { key, value, description: 'Managed by CAPX' }
    try {
      return await this.#post({ action: 'create a category', path: CATEGORIES.path, body })
    } catch (error) {
      const mayHaveRival =
        isPrismError(error, 'rejected') || (error instanceof PrismError && error.details.status === 409)
      const rivals = mayHaveRival ? await this.categoryId(key, value) : undefined
      if (rivals) return rivals
      throw error
    }
  }

  /** Returns Prism's refusal if the category is in use or is not this user's to delete. */
  async removeCategory(key: string, value: string): Promise<PrismError | undefined> {
    const id = await this.categoryId(key, value)
    const category = id && (await read(this.session, { ...CATEGORIES, action: 'read a category' }, id))
    if (!category) return undefined
    const path = `${CATEGORIES.path}/${segment(category.extId)}`
    const etag = etagOf(category, 'category')
    try {
      await this.session.call({ action: 'delete a category', method: 'DELETE', path, etag, absence: 'v4' }, z.unknown())
    } catch (error) {
      if (isPrismError(error, 'rejected') || (error instanceof PrismError && error.details.status === 403)) return error
      if (!isPrismError(error, 'missing')) throw error
    }
    return undefined
  }

  async #post(call: Call): Promise<string> {
    return (await this.session.call({ method: 'POST', ...call }, z.object({ data: Reference }))).value.data.extId
  }
}

function affects({ entitiesAffected }: Task, id: string): boolean {
  return entitiesAffected.some(({ extId }) => extId === id)
}

function etagOf({ etag }: Tagged<unknown>, what: string): string {
  if (etag) return etag
  throw new PrismError('transient', `Prism Central sent the ${what} without an ETag header`)
}
