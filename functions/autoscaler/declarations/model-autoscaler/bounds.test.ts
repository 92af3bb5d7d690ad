import fc from 'fast-check'
import { expect, test } from 'vitest'
import { withWorkloads } from '../../api/model-status/workloads.ts'
import { boundsAt, untilBoundsChange } from './bounds.ts'

const variant = { name: 'v', minReplicas: 1, maxReplicas: 8, startupTime: '4m' }
const schedule = (start, end, bounds, more) => ({
  ...{ name: `${start}-${end}`, timeZone: 'Europe/Paris', start, end },
  ...{ variants: [{ name: 'v', ...bounds }], ...more },
})
const modelOf = (schedules, own = {}, spec = {}, status = undefined) => ({
  spec: { actuation: 'Direct', variants: [{ ...variant, ...own }], schedules, ...spec },
  status,
})
function at(model, time) {
  const { min, max } = boundsAt(model, model.spec.variants[0], typeof time === 'number' ? time : Date.parse(time))
  return `${min}-${max}`
}
const MORNING = schedule('08:00', '12:00', { minReplicas: 4 })

// A start of 4 minutes asks for a lead of 6.
test.each([
  ['2030-01-07T07:53:59+01:00', '1-8'],
  ['2030-01-07T07:54:00+01:00', '4-8'],
  ['2030-01-07T11:59:59+01:00', '4-8'],
  ['2030-01-07T12:00:00+01:00', '1-8'],
  ['2030-07-01T07:54:00+02:00', '4-8'],
  ['2030-07-01T07:53:00+02:00', '1-8'],
  // The clocks go forward, and back.
  ['2030-03-31T07:54:00+02:00', '4-8'],
  ['2030-10-27T06:54:00+01:00', '1-8'],
])('a minimum rises early and falls on time: %s gives %s', (time, bounds) =>
  expect(at(modelOf([MORNING]), time)).toBe(bounds),
)

test.each([
  ['2030-01-11T21:59:00+01:00', '1-8'],
  ['2030-01-11T22:00:00+01:00', '0-0'],
  ['2030-01-12T05:53:00+01:00', '0-0'],
  ['2030-01-12T05:54:00+01:00', '1-8'],
  ['2030-01-12T22:30:00+01:00', '1-8'],
  ['2030-01-11T03:00:00+01:00', '1-8'],
])('a Friday night lowers the bounds on time, and lifts them early: %s gives %s', (time, bounds) => {
  const night = schedule('22:00', '06:00', { minReplicas: 0, maxReplicas: 0 }, { days: ['Fri'] })
  expect(at(modelOf([night]), time)).toBe(bounds)
})

test('Sunday night ends on Monday, and whole days have no hole at midnight', () => {
  const sunday = schedule('22:00', '06:00', { minReplicas: 2 }, { days: ['Sun'] })
  expect(at(modelOf([sunday]), '2030-01-07T03:00:00+01:00')).toBe('2-8')
  const weekend = modelOf([schedule('00:00', '24:00', { maxReplicas: 2 }, { days: ['Sat', 'Sun'] })])
  expect(['12T23:58', '13T00:00', '13T23:58'].map((time) => at(weekend, `2030-01-${time}:00+01:00`))).toEqual([
    '1-2',
    '1-2',
    '1-8',
  ])
})

test('a window that is shorter than the lead is not missed', () => {
  expect(at(modelOf([schedule('08:00', '08:01', { minReplicas: 4 })]), '2030-01-07T07:57:00+01:00')).toBe('4-8')
})

test('of schedules that overlap the highest bounds win, and a pin wins over all until its time', () => {
  const schedules = [MORNING, schedule('09:00', '10:00', { minReplicas: 2, maxReplicas: 3 })]
  const pinned = modelOf(schedules, { pin: { replicas: 20, until: '2030-01-07T09:30:00+01:00' } })
  expect(['09:29', '09:30'].map((time) => at(pinned, `2030-01-07T${time}:00+01:00`))).toEqual(['20-20', '4-4'])
})

test.each([
  ['no time is known', { startupTime: undefined }, {}, undefined, '07:53'],
  ['a start took longer than the spec says', {}, {}, { variants: [{ name: 'v', startupTime: '12m' }] }, '07:44'],
  ['an HPA applies the gauge', {}, { actuation: 'GaugesOnly' }, undefined, '07:52'],
])('the lead is longer when %s', (_name, own, spec, status, first) => {
  const time = Date.parse(`2030-01-07T${first}:00+01:00`)
  expect([time - 60_000, time].map((each) => at(modelOf([MORNING], own, spec, status), each))).toEqual(['1-8', '4-8'])
})

test('the bounds never change before the time that is given for it', () => {
  const timeOfDay = fc.nat(1439).map((minute) => `${Math.floor(minute / 60)}:${String(minute % 60).padStart(2, '0')}`)
  const zone = fc.constantFrom('UTC', 'Asia/Kolkata', 'America/St_Johns', 'Pacific/Chatham')
  fc.assert(
    fc.property(
      timeOfDay,
      timeOfDay,
      zone,
      fc.nat(86_400_000),
      fc.double({ min: 0, max: 0.999, noNaN: true }),
      (start, end, timeZone, offset, share) => {
        const model = modelOf([schedule(start, end, { minReplicas: 3 }, { timeZone })], { startupTime: '30m' })
        const now = Date.parse('2030-01-07T00:00:00Z') + offset
        expect(at(model, now + Math.floor(share * untilBoundsChange(model, now)))).toBe(at(model, now))
      },
    ),
    { numRuns: 500 },
  )
  expect(untilBoundsChange(modelOf(undefined), 0)).toBeUndefined()
})

test('a start is timed until its last replica is ready, also from zero, and a quicker one lowers the time slowly', () => {
  let model = modelOf(undefined)
  const see = (minute, specReplicas, ready) => {
    const target = { specReplicas, current: specReplicas, pending: specReplicas - ready }
    model = { ...model, status: withWorkloads(model, new Map([['v', target]]), new Date(minute * 60_000)) }
    return model.status.variants[0].startupTime
  }
  expect([see(0, 0, 0), see(1, 3, 0), see(5, 3, 2), see(11, 3, 3)]).toEqual([undefined, undefined, undefined, '10m'])
  // One that is given up, and one that waits out a stock-out, are no starts.
  expect([see(20, 5, 3), see(21, 3, 3), see(30, 4, 3), see(90, 4, 4)]).toEqual(Array(4).fill('10m'))
  expect([see(100, 5, 4), see(102, 5, 5)]).toEqual(['10m', '8m'])
})
