import { type Context, installationName } from 'ebbtide'
import { ConfigMap } from 'ebbtide/kinds'

const SUSPEND_ANNOTATION = 'ebbtide.dev/suspend'

type Reader = Pick<
  Context<
    typeof ConfigMap,
    Record<never, never>,
    { readonly systemNamespace: string; readonly instance: string | undefined }
  >,
  'get' | 'settings'
>

/** Finds out from the bridge's record of the schedule whether its ticks are being skipped. */
export async function areCyclesSuspended(c: Reader): Promise<boolean> {
  const { systemNamespace: namespace, instance } = c.settings
  const name = `${installationName('autoscaler', instance)}.schedule.evaluate`
  const record = await c.get(ConfigMap, { namespace, name })
  return record?.metadata.annotations?.[SUSPEND_ANNOTATION] === 'true'
}
