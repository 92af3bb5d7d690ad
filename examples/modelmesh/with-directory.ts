import { modelMesh } from 'ebbtide/modelmesh'
import { directorySource } from './directory-source.ts'

export default modelMesh({ sources: [directorySource(process.env.PREDICTOR_DIRECTORY ?? '/predictors')] })
