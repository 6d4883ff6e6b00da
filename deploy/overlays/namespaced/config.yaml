# ParentKinds and HealthRules go here, as YAML documents. Give each ParentKind its
# childKinds, or it asks to read every kind, Secrets too. This grants what they need:
#
#   kubectl brood rbac -f config.yaml --namespace NAME | kubectl apply -f -
