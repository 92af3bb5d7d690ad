import { widgets } from '../../runtime/widget.ts'

const FAULTS = {
  object: () => Promise.reject({ code: 42, message: 'quota exceeded' }),
  huge: () => Promise.reject(new Error('x'.repeat(3_000_000))),
  floating: () => void Promise.reject(Object.assign(Object.create(null), { lost: true })),
  timer: () =>
    void setTimeout(() => {
      throw new Error('from a callback')
    }),
}

export default widgets({ reconcile: ({ metadata }) => FAULTS[metadata.name]() })
