import { z } from 'zod'
import { parseFilter } from './filter.ts'
import { NewVm } from './vm-schema.ts'

/** Thrown to answer with an error. `isViolation` marks a request that no correct client sends. */
export function refusal(status, message, { isViolation = false, ...codes } = {}) {
  return { status, isViolation, message, body: { data: { error: [{ ...codes, message, severity: 'ERROR' }] } } }
}

export const violation = (status, message, codes = {}) => refusal(status, message, { ...codes, isViolation: true })

function parsed(schema, body) {
  const result = schema.safeParse(body)
  if (result.success) return result.data
  const validationErrorMessages = result.error.issues.map(({ path, message }) => ({
    location: 'body',
    attributePath: `/${path.join('/')}`,
    message,
  }))
  const error = { statusCode: 400, error: 'Bad Request', validationErrorMessages }
  throw { ...violation(400, JSON.stringify(validationErrorMessages)), body: { data: { error } } }
}

function page({ query }, items, fields = ['name']) {
  const { $page = '0', $limit = '50', $filter, ...others } = Object.fromEntries(query)
  if (Object.keys(others).length > 0) throw violation(400, `unknown parameters: ${Object.keys(others)}`)
  if (!/^\d+$/.test($page) || !/^([1-9]\d?|100)$/.test($limit)) throw violation(400, 'bad $page or $limit')
  let matching = items
  try {
    if ($filter !== undefined) matching = items.filter(parseFilter($filter, fields))
  } catch (error) {
    throw violation(400, error.message)
  }
  const data = matching.slice($page * $limit, $page * $limit + Number($limit))
  return { body: { ...(data.length > 0 && { data }), metadata: { totalAvailableResults: matching.length } } }
}

function byId(items, id, codes = { code: 'PLAT-10404' }) {
  const found = items.find(({ extId }) => extId === id)
  if (found) return found
  throw refusal(404, `${id} was not found`, codes)
}

const etagOf = ({ extId, version = 1 }) => `W/"${Buffer.from(`${extId}:${version}`).toString('base64')}"`
const single = (data, stored = data) => ({ body: { data, metadata: {} }, headers: { etag: etagOf(stored) } })
const accepted = ({ extId }) => ({ status: 202, body: { data: { extId }, metadata: {} } })
const shownTask = ({ finish: _, acceptedAt: __, ...task }) => task
const NO_VM = { code: 'VMM-30100', errorGroup: 'VM_NOT_FOUND' }

function current({ headers }, stored) {
  if (!headers['if-match']) throw violation(428, 'If-Match is required', { code: 'PLAT-10004' })
  if (headers['if-match'] !== etagOf(stored)) throw refusal(412, 'the ETag is stale', { code: 'VMM-30303' })
  return stored
}

function createVm(model, { body }) {
  const vm = parsed(NewVm, body)
  const backings = [...(vm.disks ?? []), ...(vm.cdRoms ?? [])].map(({ backingInfo }) => backingInfo)
  const references = [
    [model.elements.filter(({ config }) => config.clusterFunction.includes('AOS')), [vm.cluster.extId]],
    [model.projects, [vm.project?.extId]],
    [model.categories, vm.categories?.map(({ extId }) => extId)],
    [model.subnets, vm.nics?.map(({ networkInfo }) => networkInfo.subnet.extId)],
    [model.images, backings.map(({ dataSource }) => dataSource?.reference.imageExtId)],
    [
      model.containers.map(({ containerExtId }) => ({ extId: containerExtId })),
      backings.map(({ storageContainer }) => storageContainer?.extId),
    ],
  ]
  for (const [items, ids = []] of references) for (const id of ids) if (id) byId(items, id)
  return accepted(model.create(vm))
}

function powerOn(model, request, id) {
  if (request.text !== '') throw violation(400, 'power-on takes no body')
  return accepted(model.powerOn(current(request, byId(model.vms, id, NO_VM))))
}

function detach(model, { body }, group) {
  const vm = byId(model.vms, parsed(z.strictObject({ extId: z.guid() }), body).extId, NO_VM)
  const isAttached = vm.disks.some(({ backingInfo }) => backingInfo.volumeGroupExtId === group)
  if (!isAttached) throw refusal(400, 'the volume group is not attached to the VM')
  return accepted(model.detach(vm, group))
}

function createCategory(model, { body }) {
  const name = z.string().min(1).max(64)
  const fields = parsed(z.strictObject({ key: name, value: name, description: z.string() }), body)
  const exists = model.categories.some(({ key, value }) => key === fields.key && value === fields.value)
  if (exists) throw refusal(400, 'the category exists already')
  return { ...single(model.add('categories', fields)), status: 201 }
}

function deleteCategory(model, request, id) {
  const category = current(request, byId(model.categories, id))
  const isUsed = model.vms.some(({ categories }) => categories?.some(({ extId }) => extId === id))
  if (isUsed) throw refusal(400, 'the category is in use')
  model.categories.splice(model.categories.indexOf(category), 1)
  return { status: 204 }
}

function listProjects({ projects, hasV3 }, { body }) {
  if (!hasV3) return { status: 410, body: 'Gone' }
  const { offset, length } = parsed(
    z.strictObject({ kind: z.literal('project'), length: z.int().max(500), offset: z.int() }),
    body,
  )
  const shown = projects.slice(offset, offset + length)
  const entities = shown.map(({ extId, name }) => ({ metadata: { uuid: extId }, spec: { name } }))
  return { body: { entities, metadata: { total_matches: projects.length } } }
}

const VMS = '/vmm/v4.1/ahv/config/vms'
const TASKS = '/prism/v4.1/config/tasks'
const CATEGORIES = '/prism/v4.1/config/categories'
const CLUSTERS = '/clustermgmt/v4.1/config/clusters'

const inventory = (collection, path) => [
  [`list ${collection}`, `GET ${path}`, (model, request) => page(request, model[collection])],
  [`get ${collection}`, `GET ${path}/*`, (model, _, id) => single(byId(model[collection], id))],
]

const gpus = (kind) => [
  `list ${kind} GPUs`,
  `GET ${CLUSTERS}/*/${kind}-gpu-profiles`,
  (model, request, id) => byId(model.elements, id) && page(request, model[`${kind}Gpus`], []),
]

/** Each is an operation's name, its method and path, and its handler. */
export const ROUTES = [
  ['create VM', `POST ${VMS}`, createVm],
  ['list VMs', `GET ${VMS}`, (model, request) => page(request, model.shownVms(model.listLagMs))],
  [
    'get VM',
    `GET ${VMS}/*`,
    (model, _, id) => single(byId(model.shownVms(model.readLagMs), id, NO_VM), byId(model.vms, id)),
  ],
  ['power on', `POST ${VMS}/*/$actions/power-on`, powerOn],
  [
    'delete VM',
    `DELETE ${VMS}/*`,
    (model, request, id) => accepted(model.remove(current(request, byId(model.vms, id, NO_VM)))),
  ],
  ['detach', 'POST /volumes/v4.1/config/volume-groups/*/$actions/detach-vm', detach],
  ['get task', `GET ${TASKS}/*`, (model, _, id) => single(shownTask(byId(model.tasks, id)))],
  [
    'list tasks',
    `GET ${TASKS}`,
    (model, request) => page(request, model.tasks.map(shownTask), ['status', 'entitiesAffected']),
  ],
  ['list categories', `GET ${CATEGORIES}`, (model, request) => page(request, model.categories, ['key', 'value'])],
  ['get category', `GET ${CATEGORIES}/*`, (model, _, id) => single(byId(model.categories, id))],
  ['create category', `POST ${CATEGORIES}`, createCategory],
  ['delete category', `DELETE ${CATEGORIES}/*`, deleteCategory],
  ...inventory('elements', CLUSTERS),
  ...inventory('subnets', '/networking/v4.1/config/subnets'),
  ...inventory('images', '/vmm/v4.1/content/images'),
  gpus('physical'),
  gpus('virtual'),
  [
    'list containers',
    'GET /clustermgmt/v4.1/config/storage-containers',
    (model, request) => page(request, model.containers, ['clusterExtId']),
  ],
  ['list v3 projects', 'POST /nutanix/v3/projects/list', listProjects],
  ['list projects', 'GET /multidomain/v4.4.b1/config/projects', (model, request) => page(request, model.projects)],
].map(([operation, shape, handle]) => ({
  operation,
  handle,
  pattern: new RegExp(`^${shape.replace(' ', ' /api').replace(/[.$]/g, '\\$&').replace('*', '([^/]+)')}$`),
}))
