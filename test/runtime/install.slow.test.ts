// One test file, so that they share a control plane.
import './install/charts.ts'
import './install/helm.ts'
import './install/gitops.ts'
import './install/upgrade.ts'
import './install/pods.ts'
