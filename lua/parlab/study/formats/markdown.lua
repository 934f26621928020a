-- Writes a study as a Markdown table, which tables.lua reads again.
local details = require "parlab.study.formats.details"
local native = require "parlab.study.formats.native"
local positions = require "parlab.study.positions"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local markdown = { name = "markdown", extensions = { ".md" } }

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
      document[list][i] = tables.update({ shown = shown[point] }, point)
    end
  end
  return document
end

---The table of the report, for people. The runs are in a comment, which a page does not show.
---@param study parlab.Study
---@return string
function markdown.write(study)
  local curves = require "parlab.study.document.curves"
  local measurements = require "parlab.study.document.measurements"
  local own = curves.of { study }
  local entries = measurements.entries(study, own)
  local timed = tables.filter(entries, function(entry)
    return entry.row
  end)
  local figures = measurements.table(timed, true)
  local cells = tables.join({ figures.heads }, figures.rows)
  local keys = assert(figures.keys)
  local name, kind = curves.name(study), measurements.kind(study, entries, false)
  local title = name and name .. ": " .. kind or kind:gsub("^%l", { s = "S", w = "W" })
  local is_sized, has_row = figures.heads[2] == "n", {}
  for _, curve in ipairs(own) do
    if curve.baseline and not has_row[curve.baseline] then
      has_row[curve.baseline] = true
      local row = { "baseline", is_sized and text.count(curve.rows[1].n) or nil }
      if curve.params then
        table.insert(row, positions.setting(curve.baseline))
      end
      for column = #row + 1, #cells[1] do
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
    row[keys] = row[keys]:gsub("|", "\\|") -- parameters may hold one
    table.insert(lines, "| " .. table.concat(row, " | ") .. " |")
    if i == 1 then
      table.insert(lines, ("|--:"):rep(#row) .. "|")
    end
  end
  local document = markdown_details(study, own)
  document.shared_n = not is_sized and timed[1].n or nil
  lines[#lines + 1] = ("\n<!-- %s %s -->"):format(details.COLUMN, details.encode(document))
  return table.concat(lines, "\n") .. "\n"
end

return markdown
