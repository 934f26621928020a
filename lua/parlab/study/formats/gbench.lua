-- Google Benchmark's JSON, and its console output.
local errors = require "parlab.base.errors"
local headings = require "parlab.base.table.headings"
local json = require "parlab.base.json"
local quantity = require "parlab.base.quantity"
local sheet = require "parlab.study.formats.sheet"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"
local timings = require "parlab.study.formats.timings"

local gbench = { JSON = {}, CONSOLE = {} }

local SETTINGS = text.set [[
  real_time manual_time process_time iterations repeats min_time min_warmup_time threads]]

---"BM_sort/1024/workers:4/real_time" is the family BM_sort with two arguments.
---@param name string
---@return string family
---@return string[] names
---@return string[] values
local function parse_name(name)
  local family, names, values = {}, {}, {}
  for part in name:gmatch("[^/]+") do
    local key, value = part:match("^([%w_]+):(.*)$")
    if #family > 0 and (value or part):find("^%-?%d+$") and not SETTINGS[key] then
      table.insert(names, key or ("argument " .. #names + 1))
      table.insert(values, value or part)
    elseif not SETTINGS[key or part] then
      family[#family + 1] = part
    end
  end
  return table.concat(family, "/"), names, values
end

---@param entries table[]
---@return string[] families
---@return table<string, table[]> runs of each; its medians where only aggregates were kept
local function group_by_family(entries)
  local families, runs, medians = {}, {}, {}
  for i, entry in ipairs(entries) do
    local name = tostring(json.table(entry, "each benchmark").run_name or entry.name)
    local aggregate = entry.run_type == "aggregate" and (entry.aggregate_name or "?")
    if not entry.run_type then -- older versions mark an aggregate only in its name
      aggregate = name:match("_(mean)$") or name:match("_(median)$") or name:match("_(stddev)$")
    end
    local family, names, values = parse_name(aggregate and name:gsub("_median$", "") or name)
    if not aggregate or aggregate == "median" then
      if not runs[family] then
        table.insert(families, family)
        runs[family], medians[family] = {}, {}
      end
      table.insert(aggregate and medians[family] or runs[family], {
        entry = entry,
        family = family,
        names = names,
        values = values,
        place = entry.place or ("benchmark " .. i),
      })
    end
  end
  for family, list in pairs(runs) do
    runs[family] = list[1] and list or medians[family]
  end
  return families, runs
end

---Each of a benchmark's own threads runs the whole loop. From version 1.9 on, real_time is for one
---iteration of each; before, it was divided by their number.
---@param found parlab.Sheet
---@param context any
---@param options parlab.LoadOptions
local function explain_threads(found, context, options)
  local version = type(context) == "table" and tostring(context.library_version) or ""
  local major, minor = version:match("(%d+)%.(%d+)")
  local is_divided = not major or tonumber(major) <= 1 and tonumber(minor) < 9
  local is_unclear = type(context) == "table" and context.is_unclear
  if is_unclear and not options.scaling then
    errors.fail(
      'it does not show whether times are divided by the threads. Say "strong" if they are '
        .. '(before version 1.9) or else "weak" with @scaling, or use the JSON output'
    )
  elseif is_unclear then
    is_divided = options.scaling == "strong"
  end
  -- Weak scaling has one size for each p, so a benchmark with several is divided like an old one.
  local has_sizes = false
  for column = 2, found.time - 1 do
    has_sizes = has_sizes or sheet.varies(found.columns[column])
  end
  if not is_divided and not has_sizes and options.scaling ~= "strong" then
    found.scaling = "weak"
    table.insert(found.notes, "Each thread runs the whole iteration, so this is weak scaling.")
    return
  end
  for row, unit in ipairs(not is_divided and found.units or {}) do
    found.units[row] = { unit[1], unit[2] * (tonumber(found.columns[1][row]) or 1) }
  end
  found.scaling = "strong"
  table.insert(
    found.notes,
    "Times are divided by the thread count: each is for one iteration of any thread."
  )
end

---An argument without a name is as often a size as a count of threads.
---@param found parlab.Sheet
---@param context any
---@param options parlab.LoadOptions
local function check_guess(found, context, options)
  local cpus, varying = type(context) == "table" and tonumber(context.num_cpus or ""), {}
  local plausible = found.p ~= nil or options.p ~= nil or sheet.varies(found.columns[1])
  for _, cell in ipairs(cpus and found.columns[found.p] or {}) do
    plausible = plausible and (tonumber(cell) or 0) <= 4 * cpus
  end
  for column = 2, found.time - 1 do
    if sheet.varies(found.columns[column]) then
      varying[#varying + 1] = found.names[column]
      plausible = plausible or headings.read(found.names[column]).role == "p"
    end
  end
  if not plausible and varying[1] then
    errors.fail(
      "threads never changes, and no argument is clearly the processor count. Pick one "
        .. "of %s with @p",
      text.choices(varying)
    )
  end
end

---@param entries table[]
---@param context any
---@param options parlab.LoadOptions
---@return parlab.Sheet
local function to_sheet(entries, context, options)
  local families, runs_of = group_by_family(entries)
  if #families == 0 then
    errors.fail("it lists no benchmark runs")
  end
  local swept = tables.filter(families, function(family)
    return runs_of[family][2] ~= nil
  end)
  families = swept[1] and not options.series and swept or families
  -- Families with the same arguments are variants.
  local runs, field = {}, options.time or "real_time"
  local is_picked = options.series
    or tables.find(families, function(family)
      return table.concat(runs_of[family][1].names, "/")
        ~= table.concat(runs_of[families[1]][1].names, "/")
    end)
  for _, family in
    ipairs(is_picked and { families[sheet.pick_series(families, options.series)] } or families)
  do
    tables.append(runs, runs_of[family])
  end
  local names = { "threads", table.unpack(runs[1].names, 1, math.min(#runs[1].names, 100)) }
  local count = #names
  tables.append(names, { tostring(field), "benchmark" })
  options.series, options.time = nil, nil
  local found, add = sheet.new(names)
  found.time, found.units = count + 1, {}
  for _, run in ipairs(runs) do
    local entry = run.entry
    local row = table.move(run.values, 1, count - 1, 2, { entry.threads or 1 })
    row[count + 1], row[count + 2] = entry[field], run.family
    local failed = entry.error_occurred or entry.skipped
    add(row, run.place, failed and tostring(entry.error_message or entry.skip_message) or nil)
    found.units[found.count] = quantity.UNITS[entry.time_unit or "ns"]
      or errors.fail("%s has the unknown time_unit %s", run.place, text.quote(entry.time_unit))
  end
  sheet.assign_parameters(found, count, options)
  check_guess(found, context, options)
  if
    sheet.varies(found.columns[1])
    and (not options.p or sheet.find_column(found, "p", options.p) == 1)
  then
    explain_threads(found, context, options)
  end
  return found
end

---@type parlab.Recogniser
function gbench.JSON.recognises(input)
  return input:field("benchmarks") ~= nil
end

---@type parlab.StudyReader
function gbench.JSON.read(input, options)
  local entries = {}
  for _, value in ipairs(input:json().values) do
    tables.append(entries, json.list(value.benchmarks, "benchmarks"))
  end
  return timings.record(to_sheet(entries, input:field("context"), options), options, input.path)
end

local LINE = "^[ /#]*(%S.-) +([%d.e+]+) ([mun]?s) +([%d.e+]+) [mun]?s +%d"

---@type parlab.Recogniser
function gbench.CONSOLE.recognises(input)
  return input:head():find("Benchmark +Time +CPU +Iterations") ~= nil
    or input:head():find("/threads:%d+ +[%d.]+ [mun]?s +[%d.]+ [mun]?s +%d") ~= nil
end

---The console does not state the version. But a thread cannot compute for longer than it runs, so
---more CPU time than real time shows that the latter was divided.
---@type parlab.StudyReader
function gbench.CONSOLE.read(input, options)
  sheet.check_lines(input:text())
  local entries, most, least = {}, 0, math.huge
  local context = { num_cpus = tonumber(input:head():match("Run on %((%d+) X") or "") }
  for number, line in text.lines(input:text()) do
    local name, time, unit, cpu = line:sub(1, 400):gsub(" +", " "):match(LINE)
    if tonumber(time or "") and tonumber(cpu) and not name:find("_cv$") then
      local threads = math.tointeger(name:match("/threads:(%d+)") or 1) or 1
      local entry = { name = name, threads = threads, time_unit = unit, place = "line " .. number }
      entry.real_time, entry.cpu_time = tonumber(time), tonumber(cpu)
      table.insert(entries, entry)
      if threads > 1 and not name:find("_stddev$") and not name:find("process_time") then
        local crowding = math.max(1, threads / (context.num_cpus or threads))
        most, least = math.max(most, cpu / time), math.min(least, crowding * cpu / time)
      end
    end
  end
  local year = tonumber(input:head():match("(20%d%d)%-%d%d%-%d%d") or "")
  if most <= 1.2 and not (year and year < 2024) then
    context.library_version = least > 0.9 and "1.9" or nil
    context.is_unclear = least <= 0.9
  end
  local found = to_sheet(entries, context, options)
  if input:text():find("%d ns/op") then
    table.insert(found.notes, "Left out: the output of Go's benchmarks, which needs its own file.")
  end
  return timings.record(found, options, input.path)
end

return gbench
