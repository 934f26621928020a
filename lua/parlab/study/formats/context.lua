-- What a sheet's title and its other columns say about the timings: units, failures and summaries.
local errors = require "parlab.base.errors"
local headings = require "parlab.base.table.headings"
local quantity = require "parlab.base.quantity"
local text = require "parlab.base.text"

local context = {}

local FAILURE_WORDS =
  { "fail", "err", "time", "crash", "kill", "cancel", "oom", "out_of", "abort", "false" }

---@param cell any
---@return boolean
local function means_failure(cell)
  local word = tostring(cell):lower()
  for _, start in ipairs(FAILURE_WORDS) do
    if word:sub(1, #start) == start or word:find("_fail$") then
      return true
    end
  end
  return false
end

---@param found parlab.Sheet
---@param column integer
---@param is_code boolean any digit but 0 is a failure
local function read_outcomes(found, column, is_code)
  for row, cell in ipairs(found.columns[column]) do
    if means_failure(cell) or is_code and tostring(cell):find("[1-9]") then
      local name = text.excerpt(found.names[column])
      found.failed[row] = found.failed[row]
        or ("%s: %s is %s"):format(found.where(row), name, text.quote(cell))
    end
  end
end

---@param found parlab.Sheet
---@param column integer
local function read_units(found, column)
  found.units = found.units or {}
  for row, cell in ipairs(found.columns[column]) do
    local unit = quantity.UNITS[tostring(cell):lower():gsub("/op$", "")]
    if not unit and cell ~= "" then
      errors.fail(
        "%s: %s is no unit of time. Give one with @unit",
        found.where(row),
        text.quote(cell)
      )
    end
    found.units[row] = unit or found.units[row]
  end
end

---@param found parlab.Sheet
---@param roles parlab.Roles
---@param options parlab.LoadOptions
local function read_title(found, roles, options)
  local title = (found.title or ""):lower()
  local weak, strong = title:find("weak[ _-]scaling"), title:find("strong[ _-]scaling")
  found.scaling = found.scaling
    or weak and not strong and "weak"
    or strong and not weak and "strong"
    or nil
  local word = title:match("time[^\n]- in ([%a\x80-\xFF]+)")
    or title:match("time%a* *[(%[]([%a\x80-\xFF]+)[])]")
  local stated = options.unit or found.unit or roles.headings[roles.time].unit
  if quantity.UNITS[word] and roles.kind == "time" and not stated then
    found.unit = quantity.UNITS[word]
    table.insert(found.notes, ("The unit is taken from the title: %s."):format(word))
  end
end

---Sets the sheet's units, failures and scaling, and fills in a p that merged cells left out.
---@param found parlab.Sheet
---@param roles parlab.Roles
---@param options parlab.LoadOptions
function context.apply(found, roles, options)
  read_title(found, roles, options)
  for column, heading in ipairs(roles.headings) do
    if heading.role == "unit" and roles.kind == "time" and not options.unit then
      read_units(found, column)
    elseif heading.role == "exit" or heading.role == "status" then
      read_outcomes(found, column, heading.role == "exit")
    elseif heading.role == "repeat" then
      local ps, runs = found.columns[roles.p], found.columns[column]
      for row = 2, found.count do
        ps[row] = ps[row] == "" and runs[row] ~= "" and runs[row] ~= runs[1] and ps[row - 1]
          or ps[row]
      end
    end
  end
end

---A test for rows such as "mean" or "total", which are no runs.
---@param found parlab.Sheet
---@param roles parlab.Roles
---@return fun(row: integer): boolean
function context.summary_test(found, roles)
  local ps, labels = found.columns[roles.p], {}
  for column, heading in ipairs(roles.headings) do
    if column == roles.p or column == roles.n or heading.role == "repeat" then
      labels[#labels + 1] = found.columns[column]
    end
  end
  return function(row)
    for _, column in ipairs(labels) do
      if headings.is_summary(column[row]) then
        return true
      end
    end
    return ps[row] == "" and headings.is_summary(found.columns[1][row])
  end
end

return context
