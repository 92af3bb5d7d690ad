import { kind } from 'ebbtide'

export interface ReleaseSpec {
  values?: Record<string, unknown>
  valuesFrom?: { kind: string; name: string }[]
  chart?: unknown
  chartRef?: { kind: string; name: string; namespace?: string }
  install?: { disableWait?: boolean }
  upgrade?: { disableWait?: boolean }
}

export const HelmRelease = kind<{ spec?: ReleaseSpec }>()('helm.toolkit.fluxcd.io/v2', 'HelmRelease')
