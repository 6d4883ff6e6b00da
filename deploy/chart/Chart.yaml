apiVersion: v2
name: brood
description: Keeps the status of a Kubernetes object true to its children
type: application
version: 0.1.0
appVersion: dev
