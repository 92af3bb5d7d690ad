import { guardDevice } from './admission/guard-device.ts'
import { mutateVmi } from './admission/mutate-vmi.ts'
import { pinLauncher } from './admission/pin-launcher.ts'
import { validateDevice } from './admission/validate-device.ts'
import { binder, idleBinder } from './binder.ts'

export const GPU_FUNCTIONS = {
  'gpu-binder': binder,
  'gpu-validate-device': validateDevice,
  'gpu-guard-device': guardDevice,
  'gpu-mutate-vmi': mutateVmi,
  'gpu-pin-launcher': pinLauncher,
} as const

/** What replaces the GPU functions without `--enable-gpu`. */
export const WITHOUT_GPUS = {
  'gpu-binder': idleBinder,
  'gpu-validate-device': undefined,
  'gpu-guard-device': undefined,
  'gpu-mutate-vmi': undefined,
  'gpu-pin-launcher': undefined,
} as const
