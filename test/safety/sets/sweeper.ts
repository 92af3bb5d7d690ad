import { functionSet, singleton } from 'ebbtide'

export default functionSet('sweeper', { sweep: singleton({ exclusive: true, run() {} }) })
