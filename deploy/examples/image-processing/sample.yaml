apiVersion: images.example.com/v1
kind: ImageProcessingJob
metadata:
  name: thumbnails
spec:
  source: photos/2024
  width: 200
---
# Your operator makes this Job. All that Brood asks of it is the label.
apiVersion: batch/v1
kind: Job
metadata:
  name: thumbnails
  labels: {images.example.com/job: thumbnails}
spec:
  template:
    metadata:
      labels: {images.example.com/job: thumbnails}
    spec:
      restartPolicy: Never
      containers:
      - name: resize
        image: busybox:1.37
        command: [sleep, "10"]
