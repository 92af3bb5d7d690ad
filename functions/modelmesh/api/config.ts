import { parseYaml, Quantity, strayKeys, text } from 'ebbtide'
import { z } from 'zod'
import { parseTarget } from '../clients/mesh/target.ts'
import { isRecord, type Json } from '../encoding.ts'

const resourceDefaults = (requests: [string, string], limits: [string, string]): Json => ({
  requests: { cpu: requests[0], memory: requests[1] },
  limits: { cpu: limits[0], memory: limits[1] },
})
const imageDefaults = (name: string): Json => ({ name, tag: 'latest', digest: '' })

const DEFAULTS: Json = {
  inferenceServiceName: 'modelmesh-serving',
  inferenceServicePort: 8033,
  headlessService: true,
  podsPerRuntime: 2,
  grpcMaxMessageSizeBytes: 16_777_216,
  enableAccessLogging: false,
  tls: { secretName: '', clientAuth: '' },
  storageSecretName: 'storage-config',
  allowAnyPVC: false,
  serviceAccountName: '',
  metrics: { enabled: true, port: 2112, scheme: 'https', disablePrometheusOperatorSupport: false },
  scaleToZero: { enabled: true, gracePeriodSeconds: 60 },
  restProxy: {
    enabled: true,
    port: 8008,
    skipVerify: false,
    image: imageDefaults('kserve/rest-proxy'),
    resources: resourceDefaults(['50m', '96Mi'], ['1', '512Mi']),
  },
  modelMeshImage: imageDefaults('kserve/modelmesh'),
  storageHelperImage: { ...imageDefaults('kserve/modelmesh-runtime-adapter'), command: ['/opt/app/puller'] },
  modelMeshResources: resourceDefaults(['300m', '448Mi'], ['3', '448Mi']),
  storageHelperResources: resourceDefaults(['50m', '96Mi'], ['2', '512Mi']),
  builtInServerTypes: ['triton', 'mlserver', 'ovms', 'torchserve'],
  payloadProcessors: [],
  imagePullSecrets: [],
  internalModelMeshEnvVars: [],
  runtimePodLabels: {},
  runtimePodAnnotations: {},
  modelMeshEndpoint: '',
  etcdSecretName: '',
}
/** The valid keys, with an example item for each list. */
const KNOWN_KEYS = {
  ...DEFAULTS,
  imagePullSecrets: [{ name: '' }],
  internalModelMeshEnvVars: [{ name: '', value: '' }],
}
const FREE_MAPS = ['runtimePodLabels', 'runtimePodAnnotations']

const scalar = z.union([z.string(), z.number(), z.boolean()], 'expected text, a number or a boolean').transform(String)
const flag = scalar.pipe(text.boolean)
// A number that is spelled like `1e3` arrives as text.
const integer = scalar
  .transform((value) => (value.trim() && Number.isInteger(Number(value)) ? String(Number(value)) : value))
  .pipe(text.integer)
const uint16 = integer.refine((value) => value >= 0 && value <= 65535, 'expected a number from 0 to 65535')
const texts = z.preprocess(
  (value) => (typeof value === 'object' ? value : String(value).split(',').filter(Boolean)),
  z.array(scalar),
)
const quantity = scalar.transform((value, c) => {
  const parsed = Quantity.parse(value)
  if (!parsed) c.addIssue(`"${value}" is not a quantity such as 500m or 1Gi`)
  return String(parsed)
})
const amounts = z.object({ cpu: quantity, memory: quantity })
const resources = z.object({ requests: amounts, limits: amounts })
const image = z.object({ name: scalar, tag: scalar, digest: scalar })
const entry = (value: unknown): unknown => (isRecord(value) ? overlay({ name: undefined, value: '' }, value) : value)

const schema = z.object({
  // Checked here, or a rename to a name that the API server refuses would leave every namespace without a Service.
  inferenceServiceName: scalar.pipe(z.string().regex(/^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/, 'expected a Service name')),
  inferenceServicePort: uint16,
  headlessService: flag,
  podsPerRuntime: uint16,
  grpcMaxMessageSizeBytes: integer,
  enableAccessLogging: flag,
  tls: z.object({ secretName: scalar, clientAuth: scalar }),
  storageSecretName: scalar,
  allowAnyPVC: flag,
  serviceAccountName: scalar,
  metrics: z.object({ enabled: flag, port: uint16, scheme: scalar, disablePrometheusOperatorSupport: flag }),
  scaleToZero: z.object({ enabled: flag, gracePeriodSeconds: uint16 }),
  restProxy: z.object({ enabled: flag, port: uint16, skipVerify: flag, image, resources }),
  modelMeshImage: image,
  storageHelperImage: image.extend({ command: texts }),
  modelMeshResources: resources,
  storageHelperResources: resources,
  builtInServerTypes: texts,
  payloadProcessors: texts.refine((all) => !all.some((each) => each.includes(' ')), 'an entry cannot contain a space'),
  imagePullSecrets: z.array(z.preprocess(entry, z.object({ name: scalar }))),
  internalModelMeshEnvVars: z.array(z.preprocess(entry, z.object({ name: scalar, value: scalar }))),
  runtimePodLabels: z.record(z.string(), scalar),
  runtimePodAnnotations: z.record(z.string(), scalar),
  modelMeshEndpoint: scalar.refine(
    (value) => value === '' || parseTarget(value) !== undefined,
    'expected HOST:PORT or kube:///SERVICE[.NAMESPACE]:PORT',
  ),
  etcdSecretName: scalar,
})

export type Config = z.output<typeof schema>

/** Merges YAML documents over the defaults, later ones winning. Throws an error that names each bad key. */
export function mergeConfig(...layers: readonly string[]): Config {
  return configOf(layers.map(checkedDocumentOf))
}

/**
 * As `mergeConfig`, but lenient, for the recorded last valid config. An earlier release may have accepted keys that are
 * refused now, and refusing the record too would leave every namespace unreconciled.
 */
export function mergeRecordedConfig(defaults: string, recorded: string): Config {
  return configOf([checkedDocumentOf(defaults), documentOf(recorded)])
}

function configOf(documents: readonly Json[]): Config {
  const { data, error } = schema.safeParse(documents.reduce(overlay, DEFAULTS))
  if (data) return data
  throw new Error(error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`).join('; '))
}

/** A line for each key of a valid document that has no effect. */
export function ignoredKeys(layer: string): string[] {
  return strayKeys(documentOf(layer), KNOWN_KEYS, 0).map(({ message }) => message)
}

function documentOf(layer: string): Json {
  const given = parseYaml(layer, { keepSpelling: true }) ?? {}
  if (!isRecord(given)) throw new Error('expected a map of settings')
  return given
}

function checkedDocumentOf(layer: string): Json {
  const given = documentOf(layer)
  const strays = strayKeys(given, KNOWN_KEYS, 0).filter((stray) => stray.isMisplaced || concernsTls(stray.path, given))
  const faults = [
    ...strays.map(({ message }) => message),
    ...repeatedKeys(given).map((path) => `${path} is given again in another case`),
  ]
  if (faults.length > 0) throw new Error(faults.join('; '))
  return given
}

/** Case does not matter in a setting's name, so only the last of these would count. */
function repeatedKeys(section: Json): string[] {
  const entries = Object.entries(withoutNulls(section))
  const last = new Map(entries.map(([key, value]) => [key.toLowerCase(), value]))
  return entries.flatMap(([key, value]) => {
    if (last.get(key.toLowerCase()) !== value) return key
    const isFree = FREE_MAPS.some((name) => name.toLowerCase() === key.toLowerCase())
    const inner = isFree ? [] : [value].flat().filter(isRecord)
    return inner.flatMap(repeatedKeys).map((path) => `${key}.${path}`)
  })
}

/** Ignoring a misspelled TLS key would serve plain text, so it is an error and not a warning. */
function concernsTls(path: string, document: Json): boolean {
  const section = document[path]
  const inner = isRecord(section) ? Object.keys(section) : []
  return /^tls/i.test(path) || inner.some((key) => /^(secretName|clientAuth)$/i.test(key))
}

/** The keys of `lower`, each replaced by the one of `upper` that has its name in any case. */
function overlay(lower: Json, upper: Json): Json {
  const given = new Map(Object.entries(withoutNulls(upper)).map(([key, value]) => [key.toLowerCase(), value]))
  const merged = Object.entries(lower).map(([key, below]) => {
    const above = given.get(key.toLowerCase())
    if (!isRecord(below) || !isRecord(above)) return [key, above ?? below]
    return [key, FREE_MAPS.includes(key) ? { ...below, ...withoutNulls(above) } : overlay(below, above)]
  })
  // A digest wins over a tag, so an inherited one would pin the image that the new tag is meant to replace.
  const isRetagged = 'digest' in lower && given.has('tag') && String(given.get('tag')) !== String(lower.tag)
  return { ...Object.fromEntries(merged), ...(isRetagged && !given.has('digest') ? { digest: '' } : {}) }
}

function withoutNulls(map: Json): Json {
  return Object.fromEntries(Object.entries(map).filter(([, value]) => value !== null))
}

export function imageReference({ name, tag, digest }: Config['modelMeshImage']): string {
  return digest ? `${name}@${digest}` : tag ? `${name}:${tag}` : name
}
