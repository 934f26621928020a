-- The job table of Slurm's `sacct -P`.
local errors = require "parlab.base.errors"
local sheet = require "parlab.study.formats.sheet"
local text_tables = require "parlab.study.formats.tables"
local text = require "parlab.base.text"
local timings = require "parlab.study.formats.timings"

local sacct = {}

local COUNTS = { "ncpus", "alloccpus", "nnodes", "allocnodes", "reqcpus", "ntasks" }
local UNFINISHED = { RUNNING = true, PENDING = true, SUSPENDED = true, REQUEUED = true }

---@param old parlab.Sheet
---@return table<string, integer>
local function columns_by_name(old)
  local by_name = {}
  for column, name in ipairs(old.names) do
    by_name[name:lower()] = column
  end
  return by_name
end

---@type parlab.Recogniser
function sacct.recognises(input, options)
  local found = text_tables.sheet(input, options)
  local at = found.count > 0 and columns_by_name(found) or {}
  return (at.jobid or at.jobidraw) ~= nil and (at.elapsed or at.elapsedraw) ~= nil
end

---Jobs of one study are often named after their count, as in run_64. A name that is used with
---several counts is not.
---@param names string[]
---@param counts string[]
---@return string[]
local function series_names(names, counts)
  local count_of, series = {}, {}
  for row, name in ipairs(names) do
    count_of[name] = (count_of[name] == nil or count_of[name] == counts[row]) and counts[row]
  end
  for row, name in ipairs(names) do
    series[row] = name:gsub("%d+", function(digits)
      return tonumber(digits) == tonumber(count_of[name] or "") and "{p}" or nil
    end)
  end
  return series
end

---@type parlab.StudyReader
function sacct.read(input, options)
  local old = text_tables.sheet(input, options)
  local at = columns_by_name(old)
  local p = options.p and sheet.find_column(old, "p", options.p)
  for _, name in ipairs(COUNTS) do
    p = p or at[name]
  end
  if not p then
    errors.fail(
      "no column is clearly the processor count. Ask sacct for NCPUS, or pick one of "
        .. "%s with @p",
      text.choices(old.names)
    )
  end
  local time = options.time and sheet.find_column(old, "time", options.time)
    or at.elapsed
    or at.elapsedraw
  local ids, counts = old.columns[at.jobid or at.jobidraw], old.columns[p]
  local names = series_names(old.columns[at.jobname] or {}, counts)
  local partitions = old.columns[at.partition] or {}
  local states, codes = old.columns[at.state] or {}, old.columns[at.exitcode] or {}
  local found, add = sheet.new({ old.names[p], old.names[time], "name", "partition" })
  found.p, found.time, found.notes = 1, 2, old.notes
  options.p, options.time = nil, nil
  local skip = sheet.skipper(found, "because the job has not run to an end")
  for row = 1, old.count do
    local state = (codes[row] or ""):find("[1-9]") and "FAILED" or "COMPLETED"
    if states[row] then
      state = states[row]:upper():match("^[%u_]*")
    end
    local is_step = ids[row]:find(".", 1, true)
    if not is_step and (UNFINISHED[state] or counts[row] == "0") then
      skip(old.where(row))
    elseif not is_step then
      local failure = ("job %s: %s"):format(text.excerpt(ids[row]), state)
      local count = counts[row]:gsub("K$", "Ki") -- Slurm's K is 1024
      add(
        { count, old.columns[time][row], names[row], partitions[row] },
        old.where(row),
        state ~= "COMPLETED" and failure or nil
      )
    end
  end
  table.insert(found.notes, ("p is the column %s."):format(text.quote(old.names[p])))
  return timings.record(found, options)
end

return sacct
