import { kind } from 'ebbtide'

export const BucketClaim = kind<{ status?: { bucketName?: string; bucketReady?: boolean } }>()(
  'objectstorage.k8s.io/v1alpha1',
  'BucketClaim',
)
