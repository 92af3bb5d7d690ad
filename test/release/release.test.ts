// One test file, so that the five sets are loaded once.
import './exports.ts'
import './examples.ts'
import './flags.ts'
import './routes.ts'
import './metrics.ts'
import './events.ts'
import './stored-by-runtime.ts'
import './stored-by-sets.ts'
