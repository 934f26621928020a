-- Writes a study as CSV, which tables.lua reads again.
local details = require "parlab.study.formats.details"
local native = require "parlab.study.formats.native"
local positions = require "parlab.study.positions"
local sheet = require "parlab.study.formats.sheet"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local csv = { name = "csv", extensions = { ".csv" } }

---A spreadsheet would run a cell that starts like a formula, so that gets an apostrophe.
---@param value any
---@return string
local function csv_cell(value)
  if value == nil then
    return ""
  elseif type(value) ~= "string" then
    return text.scalar(value)
  end
  value = text.printable(value):gsub("^ +", ""):gsub("^[=+@'-]", "'%0")
  return value:find("[^%w_.-]") and '"' .. value:gsub('"', '""') .. '"' or value
end

-- p comes first, so that no name can make a row look like a comment.
local CSV_COLUMNS = {
  "p",
  "n",
  details.SETTING,
  "run",
  "time",
  "speedup",
  "efficiency",
  "cpu_seconds",
  "peak_memory",
  "oversubscribed",
  "baseline",
  "scaling",
  "name",
  "disturbed",
  details.COLUMN,
}

-- The fields of a point that those columns hold.
local IN_COLUMNS = text.set "p n samples cpu memory oversubscribed disturbed"

---What the columns lack of one run. It repeats what holds for the point, so any row may be deleted.
---@param point parlab.Point|parlab.Baseline
---@param run integer
---@return table[]? list of one point with that one run
local function run_details(point, run)
  local piece = {}
  for field, value in pairs(point) do
    if not IN_COLUMNS[field] then
      piece[field] = details.is_per_run(value) and { value[run] } or value
    end
  end
  if run < #point.samples then
    piece.set_aside = nil -- it is too long to repeat
  end
  if not next(piece) then
    return nil
  end
  piece.p, piece.n, piece.samples = point["p"], point.n, { point.samples[run] }
  return { piece }
end

---Adds to the last row what the columns lack of the study, with the points that have no row.
---@param study parlab.Study
---@param last table
local function add_study_details(study, last)
  local piece, is_needed = native.document(study), false
  piece.name, piece.scaling, piece.baselines = nil, nil, nil
  piece.points = last.piece.points or {}
  for _, point in ipairs(study.points) do
    if #point.samples == 0 then
      table.insert(piece.points, point)
    end
  end
  for field, value in pairs(piece) do
    if type(value) == "table" and not next(value) then
      piece[field] = nil
    elseif field ~= "format" and field ~= "version" then
      is_needed = true
    end
  end
  if is_needed then
    last.piece = piece
  end
end

---@param study parlab.Study
---@return table[]
local function runs_of(study)
  local runs, is_written = {}, {}
  for _, one in ipairs(require("parlab.study.series").all(study)) do
    -- Several settings may share a baseline.
    local is_new = one.baseline and not is_written[one.baseline]
    is_written[one.baseline or one] = true
    for run, time in ipairs(is_new and one.baseline.samples or {}) do
      runs[#runs + 1] = {
        p = 1,
        n = one.baseline.n,
        [details.SETTING] = one.baseline.params and positions.setting(one.baseline),
        run = run,
        time = time,
        baseline = true,
        disturbed = one.baseline.disturbed,
        piece = { baselines = run_details(one.baseline, run) },
      }
    end
    for _, row in ipairs(one.rows) do
      local point = one.point_of[row]
      for run, time in ipairs(point.samples) do
        local scale = row.time / time
        runs[#runs + 1] = {
          p = point.p,
          n = point.n,
          [details.SETTING] = point.params and positions.setting(point),
          run = run,
          time = time,
          speedup = row.speedup * scale,
          efficiency = row.efficiency * scale,
          cpu_seconds = point.cpu and point.cpu[run],
          peak_memory = point.memory and point.memory[run],
          oversubscribed = point.oversubscribed,
          disturbed = point.disturbed,
          piece = { points = run_details(point, run) },
        }
      end
    end
  end
  add_study_details(study, runs[#runs])
  return runs
end

---A row for each run, with every digit.
---@param study parlab.Study
---@return string? contents
---@return string? problem
function csv.write(study)
  local runs, used = runs_of(study), {}
  for _, run in ipairs(runs) do
    run.scaling, run.name = study.scaling, study.name
    run[details.COLUMN] = next(run.piece) and details.encode(run.piece)
    tables.update(used, run)
  end
  local names = tables.filter(CSV_COLUMNS, function(name)
    return used[name] ~= nil
  end)
  local lines = { table.concat(names, ",") }
  for i, run in ipairs(runs) do
    local cells = {}
    for column, name in ipairs(names) do
      cells[column] = csv_cell(run[name])
    end
    lines[i + 1] = table.concat(cells, ",")
    if #lines[i + 1] >= sheet.LONGEST_LINE then
      return nil, "a row would be too long to be read again. Save the study as .json"
    end
  end
  return table.concat(lines, "\n") .. "\n"
end

return csv
