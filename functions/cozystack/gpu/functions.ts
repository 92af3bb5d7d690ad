import { guardDevice } from '../webhooks/gpu/guard-device.ts'
import { mutateVmi } from '../webhooks/gpu/mutate-vmi.ts'
import { pinLauncher } from '../webhooks/gpu/pin-launcher.ts'
import { refuseMigration } from '../webhooks/gpu/refuse-migration.ts'
import { validateDevice } from '../webhooks/gpu/validate-device.ts'
import { binder, idleBinder } from './index.ts'

export const GPU_FUNCTIONS = {
  'gpu-binder': binder,
  'gpu-validate-device': validateDevice,
  'gpu-guard-device': guardDevice,
  'gpu-mutate-vmi': mutateVmi,
  'gpu-pin-launcher': pinLauncher,
  'gpu-refuse-migration': refuseMigration,
} as const

/** What replaces the GPU functions without `--enable-gpu`. */
export const WITHOUT_GPUS = {
  'gpu-binder': idleBinder,
  'gpu-validate-device': undefined,
  'gpu-guard-device': undefined,
  'gpu-mutate-vmi': undefined,
  'gpu-pin-launcher': undefined,
  'gpu-refuse-migration': undefined,
} as const
