// One file, because each file loads the runtime again, which takes longer than these tests do.
import './events.ts'
import './unit/config.ts'
import './unit/deadline.ts'
import './unit/flags.ts'
import './unit/predictor.ts'
import './unit/runtime.ts'
import './unit/tls.ts'
