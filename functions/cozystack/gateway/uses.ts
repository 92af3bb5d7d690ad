import type { ContextOf } from 'ebbtide'
import { Namespace } from 'ebbtide/kinds'
import { Certificate, Issuer } from '../api/cert-manager.ts'
import { Gateway, HTTPRoute, TLSRoute } from '../api/gateway-api.ts'
import { TenantGateway } from '../api/tenant-gateway.ts'

export const uses = {
  // cert-manager is not needed in the mode `existingSecret`.
  owns: [Gateway, HTTPRoute, Issuer.optional().wakes('spec'), Certificate.optional().wakes('spec')],
  reads: [Namespace, TLSRoute.optional(), TenantGateway.wakes('spec')],
  writes: { patch: [Namespace], delete: [Issuer, Certificate, HTTPRoute], status: [HTTPRoute, TLSRoute] },
}

export type GatewayContext = ContextOf<typeof uses, typeof TenantGateway>

/** What is left of that once the TenantGateway has gone. */
export type RoutesContext = Pick<
  ContextOf<{ reads: (typeof uses)['reads' | 'owns']; writes: typeof uses.writes }>,
  'list' | 'listMetadata' | 'patch' | 'saveStatus' | 'now'
>
