/** The annotation in which the Pod admission webhook says what it did, and which so shows that it was called. */
export const POD_NOTE = 'tortoise.autoscaling.mercari.com/pod-mutation'
