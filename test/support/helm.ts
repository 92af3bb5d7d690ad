import { findProgram } from 'ebbtide/testing'

export const findHelm = () => findProgram('helm', { packages: ['kubernetes-helm=4.2.0'] })

/** It has kustomize built in. */
export const findKubectl = () => findProgram('kubectl', { packages: ['kubernetes-client=1.34.3'] })
