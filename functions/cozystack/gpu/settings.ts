import { positiveDuration, type SettingsOf, settings, text } from 'ebbtide'
import { z } from 'zod'

const RESOURCE_NAME = /^[a-z0-9][-a-z0-9.]*\/[A-Za-z0-9][-A-Za-z0-9_.]*$/

const resourceNames = z
  .string()
  .transform((list) => list.split(/[\s,]+/).filter(Boolean))
  .refine((names) => names.every((name) => RESOURCE_NAME.test(name)), 'expected names such as nvidia.com/gpu')

export const gpuSettings = settings({
  resourceNames: {
    name: 'GPU_RESOURCE_NAMES',
    schema: resourceNames,
    default: '',
    help: 'more resource names that are GPUs, with commas between',
  },
  rawResourceNames: {
    name: 'GPU_RAW_RESOURCE_NAMES',
    schema: z.enum(['allowed', 'forbidden'], 'expected allowed or forbidden'),
    default: 'allowed',
    help: 'published for admission policies: whether Pods may ask for GPUs by resource name',
  },
  lostCapacityGraceMs: {
    name: 'GPU_LOST_CAPACITY_GRACE',
    schema: positiveDuration,
    default: '5m',
    help: 'how long a node may be unready, or short of GPUs, before its devices move',
  },
  attachmentGraceMs: {
    name: 'GPU_ATTACHMENT_GRACE',
    schema: positiveDuration,
    default: '2m',
    help: "how long a device waits for an admitted VMI to appear; keep it above the API server's 60s request timeout",
  },
  resyncMs: {
    name: 'GPU_RESYNC_PERIOD',
    schema: positiveDuration,
    default: '30s',
    help: 'the longest time between two passes of the binder',
  },
  bindTimeoutMs: {
    name: 'GPU_BIND_TIMEOUT',
    schema: positiveDuration.refine((ms) => ms <= 10_000, 'expected at most 10s, as the API server waits 15s'),
    default: '10s',
    help: "how long a VMI's admission waits for the binder",
  },
  templateCreator: {
    name: 'GPU_TEMPLATE_CREATOR',
    schema: text.optional,
    help: 'the one user who may create template devices; by default the user that the functions run as',
  },
})

export type GpuSettings = SettingsOf<typeof gpuSettings>
