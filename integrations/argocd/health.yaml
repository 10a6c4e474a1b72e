# Health checks for Monoplane's kinds: a patch to Argo CD's ConfigMap argocd-cm. See docs/gitops.md.
data:
  application.resourceTrackingMethod: annotation
  resource.customizations: |
    "*.crossplane.io/*": &monoplane
      health.lua: |
        local status = obj.status or {}
        local generation = obj.metadata.generation
        local found = {}
        for _, condition in ipairs(status.conditions or {}) do
          found[condition.type] = condition
        end

        local function is(name, value)
          return found[name] ~= nil and found[name].status == value
        end
        local function because(name, health)
          return {status = health, message = found[name].message or found[name].reason or name}
        end

        -- The kinds of a real provider's package give the generation only in their conditions.
        local seen = status.observedGeneration or (found.Synced or {}).observedGeneration
        if seen ~= nil and seen ~= generation then
          return {status = "Progressing", message = "Waiting for its controller"}
        elseif is("Stalled", "True") then
          return because("Stalled", "Degraded")
        elseif is("Synced", "False") and found.Synced.reason == "ReconcilePaused" then
          return because("Synced", "Suspended")
        elseif is("ChangesApproved", "False") then
          return because("ChangesApproved", "Suspended")
        elseif is("Reconciling", "True") then
          return because("Reconciling", "Progressing")
        elseif is("Synced", "False") then
          return because("Synced", "Progressing")
        elseif found.Ready ~= nil and not is("Ready", "True") then
          return because("Ready", "Progressing")
        elseif found.Ready == nil and (obj.spec or {}).forProvider ~= nil then
          return {status = "Progressing", message = "Waiting for its provider"}
        end
        return {status = "Healthy"}
    "*.upbound.io/*": *monoplane
    "*monoplane.dev/*": *monoplane
    # Put the groups of your own XRDs here.
    "*.example.org/*": *monoplane
