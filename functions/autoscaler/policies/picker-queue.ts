import { type Reason, reasons } from '../model/reason.ts'
import { isLoad, type ModelReading } from '../model/sample.ts'

const because = reasons({ PickerQueueUnreadable: () => 'the endpoint picker reports NaN for its queue' })

/** For a policy that counts the endpoint picker's queue as demand: read as 0, a broken figure would hide some. */
export function gapInPickerQueue({ queuedRequests = 0, queuedBytes = 0 }: ModelReading): Reason | undefined {
  return isLoad(queuedRequests + queuedBytes) ? undefined : because.PickerQueueUnreadable()
}
