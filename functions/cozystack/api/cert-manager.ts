import { kind } from 'ebbtide'

export const Issuer = kind<{ spec: object }>()('cert-manager.io/v1', 'Issuer')
export const Certificate = kind<{ spec: object }>()('cert-manager.io/v1', 'Certificate')
