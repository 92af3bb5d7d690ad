import { expect, test } from 'vitest'
import autoscaler from '../../functions/autoscaler/index.ts'
import cozystack from '../../functions/cozystack/index.ts'
import modelmesh from '../../functions/modelmesh/index.ts'
import nutanix from '../../functions/nutanix/index.ts'
import tortoise from '../../functions/tortoise/index.ts'
import { finalizersHeld, finalizersOf } from '../../runtime/api/finalizers.ts'

const reconcilers = [autoscaler, cozystack, modelmesh, nutanix, tortoise].flatMap((set) =>
  [...set.functions].flatMap(([name, declared]) => (declared.form === 'object' ? [[set.name, name, declared]] : [])),
)

test.each(reconcilers)('%s/%s finalizes what 0.1.0 left, in a named instance too', (setName, name, declared) => {
  const left = [declared.finalizer ?? `ebbtide.dev/${setName}.${name}`]
  for (const installation of [setName, `${setName}-blue`]) {
    const names = finalizersOf({ setName, installation }, name, declared)
    expect(finalizersHeld(names, left, true)).toEqual(left)
    // Such a reconciler writes the name itself, so the runtime must not look for another.
    if (declared.addsFinalizer === false) expect([names.stored]).toEqual(left)
  }
})
