import { findPrograms } from '../../runtime/sandbox/programs.ts'

/** Once, before any test file, so that no test's time limit has to cover a download. */
export default async function installPrograms() {
  await findPrograms(['etcd', 'kube-apiserver', 'kube-controller-manager', 'prometheus'], {
    env: process.env,
    progress: console.error,
  })
}
