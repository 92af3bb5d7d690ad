// One file, because each file loads the runtime again, which takes longer than these tests do.
import './client.ts'
import './rules.ts'
