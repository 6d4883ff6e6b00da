# ParentKinds and HealthRules go here, as YAML documents. This grants what they need:
#
#   kubectl brood rbac -f config.yaml --namespace NAME | kubectl apply -f -
