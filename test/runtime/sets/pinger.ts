import { functionSet, schedule, source } from 'ebbtide'

export default functionSet('pinger', {
  sweep: schedule('0 3 1 1 *', { run: (c) => c.log.info('sweeping') }),
  ping: source({ listen: (c) => c.send('sweep').then(() => new Promise(() => {})) }),
})
