-- What commands used, and how long they would take on a free machine.
--
-- A command's threads were runnable for its CPU time plus their waits for a processor. If that is
-- less than its wall time, it slept for the rest, and only the waits would go. If it is more, so
-- many threads were runnable at once, and they would share the CPU time.
local usage = {}

---@class parlab.Usage
---@field time number wall seconds
---@field cpu number
---@field ran number the part of `cpu` whose waits are known
---@field waited number

-- In less CPU time than this, processes overlap merely as they start one another.
local LEAST_PARALLEL_SECONDS = 0.05

-- What a command's processes may take to end, after they have reported.
local EXIT_SECONDS = 0.002

local FIELDS = { "time", "cpu", "ran", "waited" }

---@return parlab.Usage
function usage.none()
  return { time = 0, cpu = 0, ran = 0, waited = 0 }
end

---@param sum parlab.Usage
---@param more parlab.Usage
---@param factor? number
---@return parlab.Usage sum
function usage.add(sum, more, factor)
  for _, field in ipairs(FIELDS) do
    sum[field] = math.max(sum[field] + (factor or 1) * more[field], 0)
  end
  return sum
end

---With all that it started.
---@param command parlab.RecordedCommand
---@return parlab.Usage
function usage.of(command)
  local time = math.max((command.finish or command.start) - command.start, 0)
  local own = { time = time, cpu = command.cpu, ran = command.ran, waited = command.waited }
  for _, run in ipairs(command.runs) do
    for _, inner in ipairs(run.commands) do
      local used = usage.of(inner)
      own.ran, own.waited = own.ran + used.ran, own.waited + used.waited
    end
  end
  return own
end

---@param used parlab.Usage
---@param contention number the whole build's waits for each second of CPU time. It stands in for
---those of static programs, which cannot report theirs
---@return number seconds
function usage.free_time(used, contention)
  local unexplained = math.max(used.time - used.cpu - used.waited, 0)
  local unreported = math.max(used.cpu - used.ran - EXIT_SECONDS, 0)
  local waited = used.waited + math.min(unreported * contention, unexplained)
  local runnable = used.cpu + waited
  local time = used.time - waited * (runnable > used.time and used.time / runnable or 1)
  return usage.cores(used.cpu, time) and time or math.max(time, used.cpu)
end

---@param cpu number
---@param time number on a free machine
---@return integer? cores if they are several
function usage.cores(cpu, time)
  local is_parallel = cpu > LEAST_PARALLEL_SECONDS and time > 0 and cpu >= 1.5 * time
  return is_parallel and math.floor(cpu / time + 0.5) or nil
end

return usage
