apiVersion: brood.dev/v1alpha1
kind: ParentKind
metadata:
  name: image-processing
spec:
  parent: {apiVersion: images.example.com/v1, kind: ImageProcessingJob}
  label: images.example.com/job
  childKinds: [Job.batch, Pod]  # the Pods explain a Job that is stuck
  keepResult: true              # the result outlives the Job
  statusTemplate:
    state: "${= phase }"
    message: "${= message }"
  conditions: [Ready]
