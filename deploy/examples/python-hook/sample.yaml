apiVersion: web.example.com/v1
kind: Website
metadata:
  name: hello
spec:
  text: Hello from a hook
  replicas: 2
