import { ApiError, type KeyedFunction, messageOf, reconciler } from 'ebbtide'
import { HorizontalPodAutoscaler } from 'ebbtide/kinds'
import { VerticalPodAutoscaler } from '../api/kinds.ts'
import { attachedHpaOf, modeOf, Tortoise } from '../api/tortoise.ts'
import { configOf } from '../settings.ts'
import { timeUntilDue } from './plan/gate.ts'
import { hasHorizontal } from './plan/pairs.ts'
import { conditionOf, stateOf, wholeSecond, withCondition } from './plan/state.ts'
import { overrideOf } from './read/override.ts'
import { uses } from './uses.ts'
import { recordedHpa, releaseHpa } from './write/hpa.ts'
import { Pass } from './write/pass.ts'
import { reportGauges } from './write/report.ts'
import { FINALIZER, runPass } from './write/steps.ts'
import { isOwnVpa, vpaNameOf } from './write/vpa.ts'

export const tortoise: KeyedFunction = reconciler(Tortoise, {
  ...uses,
  finalizer: FINALIZER,
  // A pass adds the finalizer itself, in one write with the rest of the metadata.
  addsFinalizer: false,

  async reconcile(tortoise, c) {
    const { spec } = tortoise
    const [config, now, stored] = [configOf(c.settings), wholeSecond(c.now()), stateOf(tortoise.status)]
    const wait = timeUntilDue(stored, { spec, config, now })
    const last = conditionOf(stored, 'EffectiveModeOverridden')
    const lastOverride = last?.status === 'True' ? last.reason : undefined
    const passThat = (isApplying: boolean): Pass => new Pass(c, tortoise, { spec, config, now, isApplying })
    const override =
      wait > 0
        ? lastOverride
        : await overrideOf(c, config, tortoise).catch((error: unknown) => fail(passThat(false), error))
    const pass = passThat(modeOf(spec) !== 'Off' && !override)
    if (wait > 0) {
      // A run's gauges replace the last one's, so they are reported even when there is nothing to do.
      const hpa = hasHorizontal(stored.policy) ? await recordedHpa(pass) : undefined
      pass.hpa = hpa && { found: hpa, left: hpa }
    } else {
      // The functions may have been restarted with another config while the bridge ran on.
      if (config.GlobalDisableMode !== (lastOverride === 'GlobalDisableMode')) c.enqueue('announce')
      await runAndRecord(pass, override)
    }
    reportGauges(pass)
    return c.done({ after: wait || config.TortoiseUpdateInterval })
  },

  async finalize(tortoise, c) {
    // One that was stored without a spec has made nothing.
    if (!tortoise.spec) return
    const name = attachedHpaOf(tortoise.spec) ?? tortoise.status?.targets?.horizontalPodAutoscaler
    const hpa = name ? await c.get(HorizontalPodAutoscaler, name) : undefined
    if (hpa) await releaseHpa(c, tortoise, hpa)
    if (tortoise.spec.deletionPolicy !== 'DeleteAll') return
    const vpa = await c.get(VerticalPodAutoscaler, vpaNameOf(tortoise)).catch((error: unknown) => {
      if (error instanceof ApiError && error.status === 404) return undefined
      throw error
    })
    if (vpa && isOwnVpa(tortoise, vpa)) await c.delete(vpa)
  },
})

async function runAndRecord(pass: Pass, override: string | undefined): Promise<void> {
  const { now } = pass.facts
  const why = override
    ? { reason: override, message: 'recommendations are computed and not applied, whatever updateMode says' }
    : { reason: 'NotOverridden', message: 'updateMode is in force' }
  pass.state = withCondition(pass.state, 'EffectiveModeOverridden', override !== undefined, now, why)
  try {
    await runPass(pass, override !== undefined)
    await pass.tellNotices()
  } catch (error) {
    await fail(pass, error)
  }
}

/** Reports an error in the Tortoise's status, and rethrows it. */
async function fail(pass: Pass, error: unknown): Promise<never> {
  if (pass.isOvertaken) throw error
  const failure = { reason: 'ReconcileError', message: messageOf(error) }
  await pass.tell({ type: 'Warning', ...failure })
  await pass.storeNews(withCondition(pass.state, 'FailedToReconcile', true, pass.facts.now, failure)).then(
    () => pass.tellNotices(),
    (cause: unknown) => pass.c.log.warn({ error: messageOf(cause) }, 'could not store the failure in the status'),
  )
  throw error
}
