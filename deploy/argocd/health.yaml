# Teaches Argo CD the health of a Parent. It is a patch, so Argo CD's other settings stay:
#
#   kubectl -n argocd patch configmap argocd-cm --patch-file deploy/argocd/health.yaml
#
# The script uses no Lua library, so it needs no useOpenLibs.
data:
  resource.customizations.health.brood.dev_Parent: |
    local health = {
      Ready = "Healthy", Succeeded = "Healthy",
      Degraded = "Degraded", Failed = "Degraded",
      Suspended = "Suspended",
    }
    local status = obj.status or {}
    if status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Brood has yet to see this spec"}
    end
    -- Pending and Running will end. Unknown may too, so it fails no sync.
    return {status = health[status.phase] or "Progressing", message = status.message or ""}
