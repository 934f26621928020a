-- What a report says about a study, as plain text that the terminal and the page both show.
local record = require "parlab.study.record"
local text = require "parlab.base.text"

local facts = {}

---A line of a study's table. A point whose runs all failed has no row.
---@class parlab.Entry
---@field point parlab.Point
---@field row? parlab.Row

---The parts of p times the time, in the order in which they are shown.
facts.LOSSES = { "useful", "inflation", "serial", "imbalance", "overhead", "idle" }

local OVERSUBSCRIBED, DISTURBED, OUTLIERS, FAILED = "*", "#", "~", "!"

---@param entries parlab.Entry[]
---@return boolean
function facts.sizes_vary(entries)
  for _, entry in ipairs(entries) do
    if entry.point.n ~= entries[1].point.n then
      return true
    end
  end
  return false
end

---The points of a study, series by series.
---@param study parlab.Study
---@param curves parlab.Curve[] those of other studies are ignored
---@param n? number only the points of this size
---@return parlab.Entry[]
function facts.entries(study, curves, n)
  local row_of, entries = {}, {}
  for _, curve in ipairs(curves) do
    for row, point in pairs(curve.point_of) do
      row_of[point] = row
    end
  end
  for _, point in ipairs(study.points) do
    if n == nil or point.n == n then
      entries[#entries + 1] = { point = point, row = row_of[point] }
    end
  end
  if study.scaling == "strong" then
    table.sort(entries, function(a, b)
      if a.point.n ~= b.point.n then
        return a.point.n < b.point.n
      elseif record.setting(a.point) ~= record.setting(b.point) then
        return record.is_setting_before(a.point, b.point)
      end
      return a.point.p < b.point.p
    end)
  end
  return entries
end

---"strong scaling, n = 2048".
---@param study parlab.Study
---@param entries parlab.Entry[]
---@return string
function facts.kind(study, entries)
  local n = not facts.sizes_vary(entries) and entries[1].point.n
  return study.scaling .. " scaling" .. (n and ", n = " .. text.count(n) or "")
end

---@param study parlab.Study
---@param entries parlab.Entry[]
---@return string
function facts.title(study, entries)
  local kind = facts.kind(study, entries)
  if study.name and study.name:find("[^ ]") then
    return text.printable(study.name) .. ": " .. kind
  end
  return (kind:gsub("^%l", { s = "S", w = "W" }))
end

---A fraction as a percentage, without the digits of one that is next to nothing.
---@param fraction number
---@return string
function facts.share(fraction)
  return math.abs(fraction) < 0.0005 and "0%"
    or math.abs(fraction) < 0.01 and text.format("%.1f%%", 100 * fraction)
    or text.percent(fraction)
end

---@param entry parlab.Entry
---@return string
function facts.marks(entry)
  return (entry.point.oversubscribed and OVERSUBSCRIBED or "")
    .. (entry.point.disturbed and DISTURBED or "")
    .. (entry.row and #entry.row.outliers > 0 and OUTLIERS or "")
    .. ((entry.point.failures or 0) > 0 and FAILED or "")
end

---@class parlab.Column
---@field head string
---@field cell fun(row: parlab.Row): string|boolean|nil false or nil for an empty cell
---@field failed? string the cell of a point that has no row

---@param head string
---@param field string
---@param format fun(value: number): string
---@param failed? string
---@return parlab.Column
local function column(head, field, format, failed)
  return {
    head = head,
    failed = failed,
    cell = function(row)
      return row[field] and format(row[field])
    end,
  }
end

---@param fraction number
---@return string
local function serial_fraction(fraction)
  return math.abs(fraction) < 1e-9 and "0" or text.number(fraction, 2)
end

---The wider side of the median's interval.
---@param row parlab.Row
---@return string
local function margin(row)
  return "±" .. facts.share(math.max(row.high - row.time, row.time - row.low) / row.time)
end

---@param times parlab.Row|parlab.Prediction
---@return string
function facts.interval(times)
  return text.seconds(times.low) .. " to " .. text.seconds(times.high)
end

---@param entries parlab.Entry[]
---@param columns parlab.Column[] those that no point fills are left out
---@return string[][] cells the heads, then a row for each entry
---@return integer keys how many leading columns name the point
local function tabulate(entries, columns)
  local sized, has_params = facts.sizes_vary(entries), entries[1].point.params ~= nil
  local function keys(p, n, setting)
    local row = { p, sized and n or nil }
    table.insert(row, has_params and setting or nil)
    return row
  end
  local cells = { keys("p", "n", "parameters") }
  local key_count = #cells[1]
  for i, entry in ipairs(entries) do
    local point = entry.point
    cells[i + 1] = keys(text.count(point.p), text.count(point.n or 0), record.setting(point))
  end
  for _, one in ipairs(columns) do
    local values, filled = { one.head }, false ---@type any[], any
    for i, entry in ipairs(entries) do
      local value = entry.row and one.cell(entry.row)
      values[i + 1], filled = value or not entry.row and one.failed or "", filled or value
    end
    for i = 1, filled and #cells or 0 do
      table.insert(cells[i], values[i])
    end
  end
  return cells, key_count
end

---Whether any point was timed more than once.
---@param entries parlab.Entry[]
---@return boolean
function facts.repeated(entries)
  for _, entry in ipairs(entries) do
    if #entry.point.samples > 1 then
      return true
    end
  end
  return false
end

---The table of a study's figures.
---@param entries parlab.Entry[]
---@param roomy? boolean give each interval's ends, not just its margin
---@return string[][] cells the heads, then a row for each entry
---@return integer keys how many leading columns name the point
function facts.table(entries, roomy)
  local counted = facts.repeated(entries)
  return tabulate(entries, {
    column("time", "time", text.seconds, "failed"),
    {
      head = roomy and "interval" or "",
      cell = function(row)
        return row.runs > 1 and (roomy and facts.interval or margin)(row)
      end,
    },
    {
      head = "runs",
      cell = function(row)
        return counted and text.count(row.runs)
      end,
    },
    column("speedup", "speedup", text.number),
    column("efficiency", "efficiency", text.percent),
    column("Karp-Flatt", "karp_flatt", serial_fraction),
    column("CPU", "cpu", text.seconds),
    column("memory", "memory", text.bytes),
  })
end

---The table of where the processors' time went, if that is known for any parallel run.
---@param entries parlab.Entry[]
---@return string[][]? cells
---@return integer? keys
function facts.losses(entries)
  local known, columns = {}, {}
  for _, entry in ipairs(entries) do
    local row = entry.row
    if row and row.losses and row.p > 1 and not row.disturbed then
      table.insert(known, entry)
    end
  end
  if #known == 0 then
    return nil
  end
  for i, name in ipairs(facts.LOSSES) do
    columns[i] = {
      head = name,
      cell = function(row)
        return row.losses[name] and facts.share(row.losses[name])
      end,
    }
  end
  return tabulate(known, columns)
end

---@param fraction number
---@return string
function facts.signed_share(fraction)
  return (facts.share(fraction):gsub("^[%d.]*[1-9]", "+%0"))
end

---The table of a comparison.
---@param rows parlab.Change[]
---@return string[][]
function facts.changes(rows)
  local sized = false
  for _, row in ipairs(rows) do
    sized = sized or row.n ~= rows[1].n
  end
  local cells = { { "p", "n", "old", "new", "change", "noise", "efficiency", "verdict" } }
  for i, row in ipairs(rows) do
    cells[i + 1] = {
      text.count(row.p),
      text.count(row.n or 0),
      text.seconds(row.old),
      text.seconds(row.new),
      facts.signed_share(row.change),
      "±" .. facts.share(row.margin),
      text.percent(row.old_efficiency) .. " → " .. text.percent(row.new_efficiency),
      row.verdict,
    }
  end
  for _, row in ipairs(sized and {} or cells) do
    table.remove(row, 2)
  end
  return cells
end

---What the speedups of one study's curves are measured against.
---@param curves parlab.Curve[]
---@return string
function facts.baseline(curves)
  local sources, seen = {}, {}
  for _, curve in ipairs(curves) do
    local reference, name = curve.reference, curve.baseline and curve.baseline.name
    local source = reference.sequential and text.printable(name or "the sequential program")
      or reference.p == 1 and "the time at p = 1"
      or ("the time at p = %d, taken as a speedup of %d"):format(reference.p, reference.p)
    sources[#sources + 1], seen[source] = not seen[source] and source or nil, true
  end
  local first = curves[1].reference
  return ("Baseline%s: %s%s.%s"):format(
    #curves > 1 and " for each n" or "",
    #sources > 3 and "its fewest processors" or text.list(sources, "or"),
    #curves == 1 and first.sequential and ", " .. text.seconds(first.sequential) or "",
    first.weak and " Speedup is scaled: the work grows with p." or ""
  )
end

---The last lines of why a run failed, one of which is usually the cause.
---@param failure string
---@return string[]
local function ending(failure)
  local lines = {}
  for line in failure:gmatch("[^\r\n]+") do
    lines[#lines + 1] = line:find("%S") and line or nil
  end
  -- The first line says how the run ended.
  if #lines > 5 then
    lines = { lines[1], "…", table.unpack(lines, #lines - 2) }
  end
  for i, line in ipairs(lines) do
    lines[i] = text.printable_lines(line)
  end
  return lines
end

---@class parlab.Footnote
---@field mark string
---@field text string
---@field output? string[] lines to quote

---What the table's marks mean.
---@param entries parlab.Entry[]
---@return parlab.Footnote[]
function facts.footnotes(entries)
  local crowded, disturbed, outliers, failures, last_failed = false, false, 0, 0, nil
  for _, entry in ipairs(entries) do
    crowded = crowded or entry.point.oversubscribed or false
    disturbed = disturbed or entry.point.disturbed or false
    outliers = outliers + (entry.row and #entry.row.outliers or 0)
    failures = failures + (entry.point.failures or 0)
    if entry.point.failure then
      last_failed = entry.point
    end
  end
  local notes = {}
  local function add(mark, words, output)
    table.insert(notes, { mark = mark, text = words, output = output })
  end
  if crowded then
    add(OVERSUBSCRIBED, "More workers than usable processors: left out of fits.")
  end
  if disturbed then
    add(DISTURBED, "Other programs kept the machine busy: this time is too long.")
  end
  if outliers > 0 then
    add(OUTLIERS, text.plural(outliers, "outlier") .. ", which the median resists.")
  end
  local failed = text.plural(failures, "run") .. " failed and gave no timing"
  if failures > 0 and last_failed then
    add(FAILED, ("%s; at p = %d:"):format(failed, last_failed.p), ending(last_failed.failure))
  elseif failures > 0 then
    add(FAILED, failed .. ".")
  end
  return notes
end

local P_COUNTS = {
  threads = "p is taken to count threads: OMP_NUM_THREADS and its kin are p.",
  processes = "p is taken to count processes, of one thread each.",
}

---What a reader should know before trusting the figures.
---@param study parlab.Study
---@return string[]
function facts.notes(study)
  local notes, set_aside = {}, 0
  if study.interrupted then
    table.insert(notes, "Interrupted: these are the runs that had ended.")
  end
  table.insert(notes, P_COUNTS[study.traits and study.traits.p_counts])
  for _, point in ipairs(study.points) do
    set_aside = set_aside + (point.set_aside and #point.set_aside.samples or 0)
  end
  if set_aside > 0 then
    table.insert(notes, ("Left out: %s."):format(text.plural(set_aside, "disturbed run")))
  end
  for _, note in ipairs(study.notes) do
    table.insert(notes, text.printable(note))
  end
  return notes
end

return facts
