/* What runs ask of the API server, and that leaving requests out changes no result. The parts share one control plane. */
import './cost/sandbox.ts'
import './cost/requests.ts'
import './cost/races.ts'
import './cost/fan-out.ts'
import './cost/gauges.ts'
import './cost/builds.ts'
import './cost/applied-fields.ts'
import './cost/interleaving.ts'
