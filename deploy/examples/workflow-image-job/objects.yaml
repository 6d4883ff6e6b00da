# Runs on a node with a GPU.
apiVersion: workflows.example.com/v1
kind: ImageProcessingJob
metadata:
  name: upscale
spec: {input: raw/moon.tiff, output: large/moon.png}
---
# Runs anywhere.
apiVersion: workflows.example.com/v1
kind: ImageProcessingJob
metadata:
  name: thumbnail
spec: {input: raw/moon.tiff, output: small/moon.png, gpus: 0}
---
# Its message names the missing field. It runs once that is given.
apiVersion: workflows.example.com/v1
kind: ImageProcessingJob
metadata:
  name: incomplete
spec: {input: raw/sun.tiff, gpus: 0}
---
# Left alone.
apiVersion: workflows.example.com/v1
kind: ImageProcessingJob
metadata:
  name: from-before
  annotations:
    workflows.example.com/legacy: "true"
spec: {input: raw/mars.tiff, output: large/mars.png}
