// One test file, so that they share a control plane.
import './serverless/selecting.ts'
import './serverless/schedules.ts'
import './serverless/events-in.ts'
import './serverless/events-out.ts'
import './serverless/routes.ts'
import './serverless/manifests.ts'
