-- From a sheet to the record of a study.
local cells = require "parlab.base.table.cells"
local choose_roles = require "parlab.study.formats.roles"
local choose_rows = require "parlab.study.formats.groups"
local context = require "parlab.study.formats.context"
local details = require "parlab.study.formats.details"
local errors = require "parlab.base.errors"
local headings = require "parlab.base.table.headings"
local rates = require "parlab.study.rates"
local readers = require "parlab.study.formats.readers"
local record = require "parlab.study.record"
local sheet = require "parlab.study.formats.sheet"

---@param found parlab.Sheet
---@param name string
---@return any[]
local function own_column(found, name)
  for column, heading in ipairs(found.names) do
    if sheet.plain_name(heading) == name then
      return found.columns[column]
    end
  end
  return {}
end

---@param cell any
---@return boolean
local function is_true(cell)
  return type(cell) == "string" and cell:lower() == "true"
end

---Adds the latest run's entry to a list of the point, which is dropped if any run lacks one.
---@param point table
---@param field string
---@param value? number
local function add_to_list(point, field, value)
  if value == nil then
    point[field] = nil
  elseif #point.samples == 1 then
    point[field] = { value }
  elseif point[field] then
    table.insert(point[field], value)
  end
end

---@param cell any
---@return number?
local function to_amount(cell)
  local amount = tonumber(cell or "")
  return amount and amount >= 0 and amount < math.huge and amount or nil
end

---A sequential run is the point at p = 1, unless there is one already.
---@param sequential { n: number?, samples: number[], apart: boolean, disturbed: boolean }[]
---@param add function
---@return parlab.Baseline[]
local function place_sequential(sequential, add)
  local baselines = {}
  for _, runs in ipairs(sequential) do
    local point = not runs.apart and add(1, runs.n)
    if point and #point.samples == 0 then
      point.samples, point.disturbed = runs.samples, runs.disturbed
    else
      baselines[#baselines + 1] = { n = runs.n, samples = runs.samples, disturbed = runs.disturbed }
    end
  end
  return baselines
end

---@param found parlab.Sheet
---@param roles parlab.Roles
---@param rows? integer[]
---@param options parlab.LoadOptions
---@return parlab.Point[]
---@return parlab.Baseline[]
local function collect(found, roles, rows, options)
  local read_p = readers.counts(found, roles, roles.p, options.decimal)
  local read_n = roles.n and readers.counts(found, roles, roles.n, options.decimal)
  local read_time = readers.times(found, roles, options)
  local skip_empty = sheet.skipper(found, "because there is no " .. roles.kind)
  local skip_summary = sheet.skipper(found, "because it sums up other rows")
  local ps, times, cpus =
    found.columns[roles.p],
    found.columns[roles.time],
    found.columns[found.cpu] or own_column(found, "cpu_seconds")
  local is_summary = context.summary_test(found, roles)
  local baseline, crowded = own_column(found, "baseline"), own_column(found, "oversubscribed")
  local disturbed = own_column(found, "disturbed")
  -- Only in parlab's own CSV, which states its scaling, is this known to be in bytes.
  local memories = own_column(found, "scaling")[1] and own_column(found, "peak_memory") or {}
  local add, points = record.collector()
  local sequential, sequential_at = {}, {}

  ---@param row integer
  ---@param reason string
  local function add_failure(row, reason)
    local point = add(read_p(row), read_n and read_n(row))
    point.failures, point.failure = (point.failures or 0) + 1, reason
  end

  for i = 1, rows and #rows or found.count do
    local row = rows and rows[i] or i
    if is_summary(row) then
      skip_summary(found.where(row))
    elseif found.failed[row] then
      add_failure(row, found.failed[row])
    elseif cells.is_missing(times[row]) then
      skip_empty(found.where(row))
      -- A wide table may have gaps by design, but a row of its own was meant to have a time.
      if
        not found.wide
        and tonumber(ps[row])
        and not (read_n and cells.is_missing(found.columns[roles.n][row]))
      then
        add_failure(row, found.where(row) .. " has no " .. roles.kind)
      end
    elseif headings.is_sequential(ps[row]) or is_true(baseline[row]) then
      local n = read_n and read_n(row)
      if not sequential_at[n or 0] then
        local apart = is_true(baseline[row]) or ps[row]:lower() == "baseline"
        sequential_at[n or 0] = { n = n, samples = {}, apart = apart }
        sequential[#sequential + 1] = sequential_at[n or 0]
      end
      local runs = sequential_at[n or 0]
      table.insert(runs.samples, read_time(row))
      runs.disturbed = runs.disturbed or is_true(disturbed[row])
    else
      local point = add(read_p(row), read_n and read_n(row), read_time(row))
      point.oversubscribed = point.oversubscribed or is_true(crowded[row])
      point.disturbed = point.disturbed or is_true(disturbed[row])
      add_to_list(point, "cpu", to_amount(cpus[row]))
      add_to_list(point, "memory", to_amount(memories[row]))
    end
  end
  return points, place_sequential(sequential, add)
end

---@param found parlab.Sheet
---@param points parlab.Point[]
local function require_timing(found, points)
  local failure
  for _, point in ipairs(points) do
    if #point.samples > 0 then
      return
    end
    failure = point.failure
  end
  errors.fail(
    "it has no valid timing%s",
    failure and "; " .. failure:gsub("%c", " ")
      or found.notes[1] and ". " .. table.concat(found.notes, " "):gsub("%.$", "")
      or ""
  )
end

---The details that stand by these rows. They describe the columns that parlab wrote, and so are
---void if the options read others, or in another unit.
---@param found parlab.Sheet
---@param roles parlab.Roles
---@param rows? integer[]
---@param options parlab.LoadOptions
---@return { json: string, place: string }[]
local function details_of(found, roles, rows, options)
  local column, pieces = own_column(found, details.COLUMN), {}
  local is_as_written = found.names[roles.p]:lower() == "p"
    and (not roles.n or found.names[roles.n]:lower() == "n")
    and found.names[roles.time]:lower() == "time"
    and roles.kind == "time"
    and (options.unit or "s") == "s"
  if not is_as_written then
    return pieces
  end
  for i = 1, rows and #rows or found.count do
    local row = rows and rows[i] or i
    local piece = found.details[row] or column[row]
    if type(piece) == "string" and piece:find("^{") then
      table.insert(pieces, { json = piece, place = found.where(row) })
    end
  end
  return pieces
end

---@param found parlab.Sheet
---@param options parlab.LoadOptions
---@return table record
return function(found, options)
  if found.count == 0 then
    errors.fail("it has no rows of timings")
  end
  local roles = choose_roles(found, options)
  context.apply(found, roles, options)
  local rows, name = choose_rows(found, roles, options.series)
  local points, baselines = collect(found, roles, rows, options)
  require_timing(found, points)
  local stated = own_column(found, "scaling")[rows and rows[1] or 1]
  local result = {
    name = name and name:gsub("^'([=+@'-])", "%1") or found.name,
    points = points,
    baselines = baselines,
    notes = found.notes,
    scaling = options.scaling
      or found.scaling
      or (stated == "weak" or stated == "strong") and stated
      or nil,
  }
  if roles.kind ~= "time" then
    rates.convert(result, roles.kind --[[@as "throughput"|"speedup"]])
  end
  details.restore(result, details_of(found, roles, rows, options))
  return result
end
