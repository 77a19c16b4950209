local status = obj.status or {}
local health = status.health or {}
local reported = {status = health.status or "Progressing", message = health.message or ""}
local settings = obj.metadata.annotations or {}
local timeout = tonumber(settings["bundle.aicr/timeout-seconds"] or "")
if not timeout then return reported end -- it is not a step of a bundle

local function same(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then return a == b end
  for key in pairs(a) do if not same(a[key], b[key]) then return false end end
  for key in pairs(b) do if a[key] == nil then return false end end
  return true
end
local function current(seen)
  return seen and same(obj.spec.sources or obj.spec.source, seen.sources or seen.source)
end
local function result(state, message)
  return {status = state, message = obj.metadata.name .. ": " .. (message or state)}
end

-- The status is about the last commit until Argo CD has compared the step again.
local sync, run = status.sync or {}, status.operationState or {}
local compared = current(sync.comparedTo)
for _, condition in ipairs(status.conditions or {}) do
  local kind = condition.type
  if kind == "InvalidSpecError" or compared and (kind == "ComparisonError" or kind == "SyncError") then
    return result("Degraded", condition.message)
  end
end
if not compared or obj.operation and run.phase ~= "Running" then return result("Progressing") end

if not obj.operation then
  local ran = current(run.syncResult)
  if ran and run.phase ~= "Succeeded" then return result("Degraded", run.message) end
  -- A chart with random values is never Synced, so a sync that has passed will do.
  if sync.status == "Synced" or ran and (status.reconciledAt or "") > (run.finishedAt or "") then
    if health.status == "Healthy" or settings["bundle.aicr/wait"] == "false" then return result("Healthy") end
    if health.status == "Degraded" then return result("Degraded") end
  elseif not ran then
    return result("Progressing")
  end
end

-- The parent takes a new commit only when its sync ends, so no step may wait for ever.
local os = require("os")
local limit = os.date("%Y-%m-%dT%H:%M:%SZ", os.time(os.date("!*t")) - timeout)
local selfHealing = run.operation and run.operation.sync and run.operation.sync.resources
if (health.lastTransitionTime or "") < limit and (selfHealing or (run.startedAt or "") < limit) then
  return result("Degraded", "not ready after " .. timeout .. " seconds")
end
return result("Progressing")
