import { expect, test } from 'vitest'
import { schedulesIn } from './keda.ts'
import { wantedBy } from './survey.ts'

function converted(start, end, more) {
  const metadata = { timezone: 'Asia/Tokyo', desiredReplicas: '3', start, end, ...more }
  const [schedule] = schedulesIn({ spec: { triggers: [{ type: 'prometheus' }, { type: 'cron', metadata }] } }, 'v', 8)
  return schedule && [schedule.days?.join(), schedule.start, schedule.end]
}

test.each([
  ['0 6 * * *', '30 20 * * *', [undefined, '06:00', '20:30']],
  ['0 8 * * 1-5', '0 18 * * MON-FRI', ['Mon,Tue,Wed,Thu,Fri', '08:00', '18:00']],
  ['0 8 * * 0,6', '0 18 * * 6-7', ['Sat,Sun', '08:00', '18:00']],
  ['0 22 * * 5', '0 6 * * 6', ['Fri', '22:00', '06:00']],
  // These last for days, come several times a day, or are no expression.
  ['0 8 * * 1', '0 18 * * 5', undefined],
  ['0 22 * * 5', '0 6 * * 5', undefined],
  ['30 * * * *', '45 * * * *', undefined],
  ['0 8 1 * *', '0 9 1 * *', undefined],
  ['0 8 * * */2', '0 9 * * */2', undefined],
  ['0 8 * * 5-1', '0 9 * * 5-1', undefined],
  ['', undefined, undefined],
])('the cron trigger from "%s" to "%s" is %j', (start, end, expected) =>
  expect(converted(start, end)).toEqual(expected),
)

test('a trigger with no time zone is left out', () =>
  expect(converted('0 6 * * *', '0 7 * * *', { timezone: 'x' })).toBeUndefined())

test.each([
  ['chat', { name: 'chat' }],
  ['llm/chat', { namespace: 'llm', name: 'chat' }],
  ['deploy/chat', { kind: 'Deployment', name: 'chat' }],
  ['llm/StatefulSets/chat', { namespace: 'llm', kind: 'StatefulSet', name: 'chat' }],
  ['llm/', { namespace: 'llm' }],
])('the argument %s is %j', (argument, wanted) => expect(wantedBy(argument)).toEqual(wanted))

test.each(['', '/', 'a/b/c', 'a/deploy/c/d', '../x'])('the argument "%s" is refused', (argument) =>
  expect(() => wantedBy(argument)).toThrow('expected [NAMESPACE/][KIND/]NAME'),
)
