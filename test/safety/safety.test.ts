/* What must hold under default settings. The parts share one control plane, with its garbage collector. */
import './sandbox.ts'
import './writes.ts'
import './children.ts'
import './state.ts'
import './stuck.ts'
import './schemas.ts'
import './strangers.ts'
import './secrets.ts'
