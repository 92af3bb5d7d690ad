import { resource } from 'ebbtide'
import { z } from 'zod'
import { failureFields, modelFormat, modelState, storageFields, TRANSITIONS } from './predictor.ts'

const optionalText = z.string().optional()
const block = z.object({
  storageUri: optionalText,
  storage: z.object(storageFields).optional(),
  protocolVersion: optionalText,
})
const framework = block.optional()

/** KServe's own kind. Its CRD is not ours to replace, and may be missing. */
export const InferenceService = resource('serving.kserve.io/v1beta1', 'InferenceService', {
  crd: false,
  spec: z.object({
    predictor: z
      .object({
        model: block.extend({ modelFormat: modelFormat.optional(), runtime: optionalText }).optional(),
        xgboost: framework,
        lightgbm: framework,
        sklearn: framework,
        tensorflow: framework,
        onnx: framework,
        pytorch: framework,
        triton: framework,
        pmml: framework,
      })
      .default({}),
  }),
  status: z.object({
    url: z.string(),
    components: z.object({
      predictor: z.object({ url: optionalText, grpcUrl: optionalText, restUrl: optionalText }).optional(),
    }),
    conditions: z.array(z.looseObject({ type: z.string(), status: z.string(), lastTransitionTime: optionalText })),
    modelStatus: z.object({
      transitionStatus: z.enum(['', ...TRANSITIONS]).optional(),
      states: z.object({ activeModelState: modelState.optional(), targetModelState: modelState.optional() }).optional(),
      copies: z.object({ failedCopies: z.int().optional(), totalCopies: z.int().optional() }).optional(),
      lastFailureInfo: z.object({ ...failureFields, modelRevisionName: optionalText }).optional(),
    }),
  }),
})
