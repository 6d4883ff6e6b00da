# External Secrets, from external-secrets/external-secrets v2.9.0.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: password.generators.external-secrets.io}
  spec:
    kind: Password.generators.external-secrets.io
    rules: &password
    - state: Ready
      reason: NoStatusExpected
- metadata: {name: uuid.generators.external-secrets.io}
  spec: {kind: UUID.generators.external-secrets.io, rules: *password}
- metadata: {name: sshkey.generators.external-secrets.io}
  spec: {kind: SSHKey.generators.external-secrets.io, rules: *password}
- metadata: {name: ecrauthorizationtoken.generators.external-secrets.io}
  spec: {kind: ECRAuthorizationToken.generators.external-secrets.io, rules: *password}
- metadata: {name: gcraccesstoken.generators.external-secrets.io}
  spec: {kind: GCRAccessToken.generators.external-secrets.io, rules: *password}
- metadata: {name: acraccesstoken.generators.external-secrets.io}
  spec: {kind: ACRAccessToken.generators.external-secrets.io, rules: *password}
- metadata: {name: githubaccesstoken.generators.external-secrets.io}
  spec: {kind: GithubAccessToken.generators.external-secrets.io, rules: *password}
- metadata: {name: vaultdynamicsecret.generators.external-secrets.io}
  spec: {kind: VaultDynamicSecret.generators.external-secrets.io, rules: *password}
- metadata: {name: webhook.generators.external-secrets.io}
  spec: {kind: Webhook.generators.external-secrets.io, rules: *password}
- metadata: {name: clustergenerator.generators.external-secrets.io}
  spec: {kind: ClusterGenerator.generators.external-secrets.io, rules: *password}
