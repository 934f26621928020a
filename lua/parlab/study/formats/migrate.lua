-- Brings a saved study of an earlier version up to the present one.

---Version 1 left the traits to be told from the workload's description.
---@param document table
local function from_version_1(document)
  local workload = document.workload
  if type(workload) ~= "table" then
    return
  end
  local traits = { dtype = workload.dtype }
  if workload.backend == "mpi" then
    traits.p_counts = "ranks"
  elseif workload.backend == "serial" then
    traits.take_turns = true
  end
  if workload.tasks and workload.span then
    traits.schedules = {
      span = workload.span,
      shortest = not workload.unequal_workers and workload.span or nil,
      communication = workload.communication,
      unequal_workers = workload.unequal_workers,
    }
  end
  document.traits = traits
end

---@param document table whose version is a known one
return function(document)
  if document.version == 1 then
    from_version_1(document)
  end
end
