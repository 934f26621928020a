-- The HTML report of `cargo build --timings`. Each unit is a task. The report names, for each, only
-- the dependency that it waited for last. Its JSON form has times alone, which can be costs.
local Draft = require "parlab.dag.formats.draft"
local amounts = require "parlab.dag.formats.amounts"
local errors = require "parlab.base.errors"
local json = require "parlab.base.json"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local cargo = { options = {} }

local UNITS, MESSAGE = "const UNIT_DATA = %[", '"reason": ?"timing%-info"'

-- The report rounds its times to hundredths of a second.
local ROUNDING = 0.02

---@class parlab.CargoUnit
---@field record table as the report has it
---@field package string
---@field start number
---@field finish number
---@field first integer its task, up to the metadata that dependent crates need
---@field last integer the task that ends it, which may be the same

---@type parlab.Recogniser
function cargo.recognises(input)
  local content = input:text()
  return content:find("^%s*[<{]") ~= nil and (content:find(UNITS) or content:find(MESSAGE)) ~= nil
end

---@param draft parlab.GraphDraft
---@param written any
---@param what string
---@param place integer
---@return number
local function seconds(draft, written, what, place)
  return amounts.check(draft, tonumber(written), written, place, what)
end

---Older reports say "unlocked", and newer ones "unblocked".
---@param record table
---@param suffix string
---@return any[] indices
local function freed_by(record, suffix)
  return json.list(record["unblocked" .. suffix] or record["unlocked" .. suffix] or {}, "units")
end

---@param record table
---@return any time after which its metadata was ready
local function metadata_time(record)
  for _, section in ipairs(json.list(record.sections or {}, "sections")) do
    if json.table(section, "a section")[1] == "frontend" then
      return json.table(section[2], "a section")["end"]
    end
  end
  return record.rmeta_time
end

---A crate that others started on before it ended is two tasks, as cargo's pipelining has it.
---@param draft parlab.GraphDraft
---@param record table
---@param place integer
---@return parlab.CargoUnit
local function add_unit(draft, record, place)
  local package = ("%s %s"):format(text.scalar(record.name), text.scalar(record.version or ""))
  local name = table.concat(text.words(package .. " " .. text.scalar(record.target or "")), " ")
  if draft.numbers[name] then
    name = ("%s #%s"):format(name, text.scalar(record.i))
  end
  local start = seconds(draft, record.start or 0, "start", place)
  local duration = seconds(draft, record.duration, "duration", place)
  local early = freed_by(record, "_rmeta_units")[1] and metadata_time(record)
  early = math.min(duration, seconds(draft, early or duration, "time of the metadata", place))

  local first = draft:add_task(name, place)
  local last = early < duration and draft:add_task(name .. " (codegen)", place) or first
  draft.costs[last], draft.labels[last] = duration - early, text.scalar(record.name)
  draft.costs[first], draft.labels[first] = early, text.scalar(record.name)
  if last ~= first then
    draft:add_edge(first, last, place)
  end
  return {
    record = record,
    package = package,
    start = start,
    finish = start + duration,
    first = first,
    last = last,
  }
end

---@param draft parlab.GraphDraft
---@param units parlab.CargoUnit[]
---@param place integer
local function add_stated_edges(draft, units, place)
  local by_index = {}
  for position, unit in ipairs(units) do
    by_index[unit.record.i or position - 1] = unit
  end
  for _, unit in ipairs(units) do
    for _, kind in ipairs { { "_units", unit.last }, { "_rmeta_units", unit.first } } do
      -- A unit that was up to date may be freed without being listed.
      for _, index in ipairs(freed_by(unit.record, kind[1])) do
        if by_index[index] then
          draft:add_edge(kind[2], by_index[index].first, place)
        end
      end
    end
  end
end

---A package waits for the run of its build script, and what is built last and alone, for all else.
---@param draft parlab.GraphDraft
---@param units parlab.CargoUnit[]
---@param place integer
local function add_implied_edges(draft, units, place)
  local scripts, final = {}, units[1]
  for _, unit in ipairs(units) do
    if unit.record.mode == "run-custom-build" then
      scripts[unit.package] = unit
    end
    final = unit.start > final.start and unit or final
  end
  local function precedes(unit, later)
    return unit.start < later.start and unit.finish <= later.start + ROUNDING
  end
  local is_alone = not tables.find(units, function(unit)
    return unit ~= final and not precedes(unit, final)
  end)
  local children = draft:neighbours()
  for _, unit in ipairs(units) do
    local script = scripts[unit.package]
    if script and precedes(script, unit) then
      draft:add_edge(script.last, unit.first, place)
    end
    if is_alone and unit ~= final and not children[unit.last][1] then
      draft:add_edge(unit.last, final.first, place)
    end
  end
end

---@type parlab.GraphReader
function cargo.read(input)
  local content = input:text()
  local _, place = content:find(UNITS)
  if not place then
    return errors.fail("cargo's JSON has no dependencies: give the HTML of `cargo build --timings`")
  end
  local draft = Draft.new("cargo's timings", function(position)
    return text.line_at(content, position)
  end)
  local stop = content:find("%];", place) or draft:refuse(place, "the list of units has no end")
  local units = {}
  draft:merge_repeated_edges()
  for i, record in ipairs(json.list(json.decode(content:sub(place, stop)).values[1], "units")) do
    units[i] = add_unit(draft, json.table(record, "a unit"), place)
  end
  if not units[1] then
    errors.fail("cargo built nothing: run `cargo clean`, and time the build again")
  elseif content:find('<td class="error-text">', 1, true) then
    errors.fail("the build failed, so its timings are not those of a whole one")
  end
  add_stated_edges(draft, units, place)
  add_implied_edges(draft, units, place)
  local fresh = content:match("Fresh units:</td><td>([1-9]%d*)")
  if fresh then
    draft:note("Units that were up to date are left out: %s.", fresh)
  end
  draft.in_seconds, draft.doubt = true, "cargo reports only each unit's last dependency"
  return draft
end

---The messages of `--timings=json`: a task that is named after a package gets all its units' time.
---@type parlab.CostReader
function cargo.add_costs(draft, input)
  local file, by_package = Draft.new("cargo's timings"), {}
  for line, message in text.lines(input:text()) do
    if message:find(MESSAGE) then
      local record = json.decode(message).values[1]
      -- An id is "name 1.0 (source)", "source#name@1.0" or "source/name#1.0".
      local id = text.scalar(record.package_id or "")
      local name = id:match("^(%S+) ") or id:match("#(.+)@") or id:match("([^/]+)#") or id
      by_package[name] = (by_package[name] or 0) + seconds(file, record.duration, "duration", line)
    end
  end
  local is_used = false
  for task, name in ipairs(draft.names) do
    local time = by_package[(draft.labels[task] or name):match("%S*")]
    draft.costs[task], is_used = time or draft.costs[task], is_used or time ~= nil
  end
  if not is_used then
    errors.fail("it has no message of --timings=json for a task of the graph")
  end
end

return cargo
