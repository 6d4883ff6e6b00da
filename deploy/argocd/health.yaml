# Teaches Argo CD the health of Brood's kinds. It is a patch, so Argo CD's other settings stay:
#
#   kubectl -n argocd patch configmap argocd-cm --patch-file deploy/argocd/health.yaml
#
# The scripts use no Lua library, so they need no useOpenLibs.
data:
  resource.customizations.health.brood.dev_Parent: |
    local health = {
      Ready = "Healthy", Succeeded = "Healthy",
      Degraded = "Degraded", Failed = "Degraded",
      Suspended = "Suspended",
    }
    local status = obj.status or {}
    if status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Brood has not seen this spec yet"}
    end
    -- Pending and Running will end. Unknown may too, so it fails no sync: the
    -- status does not tell a spec that must be edited from a passing outage.
    return {status = health[status.phase] or "Progressing", message = status.message or ""}
  resource.customizations.health.brood.dev_ParentKind: &byReadyCondition |
    local conditions = (obj.status or {}).conditions or {}
    for i = 1, #conditions do
      local condition = conditions[i]
      if condition.type == "Ready" and condition.observedGeneration == obj.metadata.generation then
        return {status = condition.status == "True" and "Healthy" or "Degraded", message = condition.message or ""}
      end
    end
    return {status = "Progressing", message = "Brood has not seen this spec yet"}
  resource.customizations.health.brood.dev_HealthRule: *byReadyCondition
