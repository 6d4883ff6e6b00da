apiVersion: brood.dev/v1alpha1
kind: ParentKind
metadata:
  name: websites
spec:
  parent: {apiVersion: web.example.com/v1, kind: Website}
  childKinds: [ConfigMap, Deployment.apps]
  hook:
    sync: {url: "http://website-hook.default:8080/sync"}
    finalize: {url: "http://website-hook.default:8080/finalize"}
    updatePolicies:
    - {kind: ConfigMap, updatePolicy: Apply}
    - {kind: Deployment.apps, updatePolicy: Apply}
