-- A study as CSV, Markdown or Extra-P text. pl.load reads all three again, with their details.
local curves = require "parlab.study.document.curves"
local delimited = require "parlab.study.formats.delimited"
local details = require "parlab.study.formats.details"
local measurements = require "parlab.study.document.measurements"
local native = require "parlab.study.formats.native"
local series = require "parlab.study.series"
local text = require "parlab.base.text"

local export = {}

---A spreadsheet would run a cell that starts like a formula, so that gets an apostrophe.
---@param value any
---@return string
local function csv_cell(value)
  if type(value) ~= "string" then
    return type(value) == "number" and text.count(value) or value == nil and "" or tostring(value)
  end
  value = text.printable(value):gsub("^ +", ""):gsub("^[=+@'-]", "'%0")
  return value:find("[^%w_.-]") and '"' .. value:gsub('"', '""') .. '"' or value
end

-- p comes first, so that no name can make a row look like a comment.
local CSV_COLUMNS = {
  "p",
  "n",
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
local IN_COLUMNS = {}
for field in ("p n samples cpu memory oversubscribed disturbed"):gmatch("%S+") do
  IN_COLUMNS[field] = true
end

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
  local runs = {}
  for _, one in ipairs(series.all(study)) do
    for run, time in ipairs(one.baseline and one.baseline.samples or {}) do
      runs[#runs + 1] = {
        p = 1,
        n = one.baseline.n,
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
function export.csv(study)
  local runs, used, names = runs_of(study), {}, {}
  for _, run in ipairs(runs) do
    run.scaling, run.name = study.scaling, study.name
    run[details.COLUMN] = next(run.piece) and details.encode(run.piece)
    for name in pairs(run) do
      used[name] = true
    end
  end
  for _, name in ipairs(CSV_COLUMNS) do
    names[#names + 1] = used[name] and name or nil
  end
  local lines = { table.concat(names, ",") }
  for i, run in ipairs(runs) do
    local cells = {}
    for column, name in ipairs(names) do
      cells[column] = csv_cell(run[name])
    end
    lines[i + 1] = table.concat(cells, ",")
    if #lines[i + 1] >= delimited.LONGEST_LINE then
      return nil, "a row would be too long to be read again. Save the study as .json"
    end
  end
  return table.concat(lines, "\n") .. "\n"
end

---@param raw string
---@return string
local function markdown_text(raw)
  return (raw:gsub("[][\\`*_{}<>&|~$!#@]", "\\%0"))
end

---The whole study, with the time that the table shows for each point.
---@param study parlab.Study
---@param own parlab.Curve[]
---@return table
local function markdown_details(study, own)
  local document, shown = native.document(study), {}
  for _, curve in ipairs(own) do
    for row, point in pairs(curve.point_of) do
      shown[point] = text.seconds(row.time)
    end
    if curve.baseline then
      shown[curve.baseline] = text.seconds(curve.reference.sequential)
    end
  end
  for _, list in ipairs { "points", "baselines" } do
    document[list] = {}
    for i, point in ipairs(study[list]) do
      document[list][i] = { shown = shown[point] }
      for field, value in pairs(point) do
        document[list][i][field] = value
      end
    end
  end
  return document
end

---The table of the report, for people. The runs are in a comment, which a page does not show.
---@param study parlab.Study
---@return string
function export.markdown(study)
  local own = curves.of { study }
  local entries, timed = measurements.entries(study, own), {}
  for _, entry in ipairs(entries) do
    timed[#timed + 1] = entry.row and entry or nil
  end
  local figures = measurements.table(timed, true)
  local cells, keys = table.move(figures.rows, 1, #figures.rows, 2, { figures.heads }), figures.keys
  local name, kind = curves.name(study), measurements.kind(study, entries)
  local title = name and name .. ": " .. kind or kind:gsub("^%l", { s = "S", w = "W" })
  for _, curve in ipairs(own) do
    if curve.baseline then
      local row = { "baseline", keys == 2 and text.count(curve.rows[1].n) or nil }
      for column = keys + 1, #cells[1] do
        row[column] = column == keys + 1 and text.seconds(curve.reference.sequential) or ""
      end
      cells[#cells + 1] = row
    end
  end
  local lines = {
    "## " .. markdown_text(title),
    "",
    markdown_text(measurements.baseline(own)),
    "",
  }
  for i, row in ipairs(cells) do
    lines[#lines + 1] = "| " .. table.concat(row, " | ") .. " |"
    lines[#lines + 1] = i == 1 and ("|--:"):rep(#row) .. "|" or nil
  end
  local document = markdown_details(study, own)
  document.shared_n = keys == 1 and timed[1].point.n or nil
  lines[#lines + 1] = ("\n<!-- %s %s -->"):format(details.COLUMN, details.encode(document))
  return table.concat(lines, "\n") .. "\n"
end

---@param samples number[]
---@return string
local function data_line(samples)
  local words = { "DATA" }
  for run, time in ipairs(samples) do
    words[run + 1] = text.count(time)
  end
  return table.concat(words, " ")
end

---Extra-P has no place for a baseline or for the details, so they go in comments.
---@param study parlab.Study
---@return string
function export.extrap(study)
  local rows = series.rows(study)
  local sized = rows[1].n ~= nil
  local points, data = {}, {}
  for i, row in ipairs(rows) do
    points[i] = ("( %d%s )"):format(row.p, sized and " " .. text.count(row.n) or "")
    data[i] = data_line(row.samples)
  end
  for _, baseline in ipairs(study.baselines) do
    local size = baseline.n and " " .. text.count(baseline.n) or ""
    data[#data + 1] = ("# ( baseline%s ) %s"):format(size, data_line(baseline.samples))
  end
  data[#data + 1] = ("# %s %s"):format(details.COLUMN, details.encode(native.document(study)))
  local region = text.printable(study.name or ""):match("%S.*") or "main"
  return ("# %s scaling\nPARAMETER p\n%sPOINTS %s\n\nMETRIC time\nREGION %s\n%s\n"):format(
    study.scaling,
    sized and "PARAMETER n\n" or "",
    table.concat(points, " "),
    region,
    table.concat(data, "\n")
  )
end

return export
