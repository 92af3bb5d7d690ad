import type { KubeObject } from '../../kube/objects.ts'

/**
 * The object that a reconciler runs for, unparsed, in the latest version that the run knows. The runtime's writes to
 * it are conditional on that version, so whoever writes it must call `advanceTo`.
 */
export class Primary {
  #object: KubeObject

  constructor(object: KubeObject) {
    this.#object = object
  }

  get object(): KubeObject {
    return this.#object
  }

  /** Whether `other` is this object, in any version. */
  is(other: KubeObject): boolean {
    return other.metadata.uid === this.#object.metadata.uid
  }

  advanceTo(stored: KubeObject): void {
    this.#object = stored
  }
}
