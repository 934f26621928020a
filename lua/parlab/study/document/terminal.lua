-- Studies as text for a terminal, at most 80 columns wide.
local curves = require "parlab.study.document.curves"
local facts = require "parlab.study.document.facts"
local plots = require "parlab.study.document.plots"
local roofline = require "parlab.study.document.roofline"
local sketch = require "parlab.view.sketch"
local text = require "parlab.base.text"

local terminal = {}

local COLUMNS = 80
local MOST_ROWS, THINNED_ROWS = 40, 20
local MOST_BARS, BAR_WIDTH = 4, 48
local LETTERS = { "A", "B", "C", "D", "E", "F", "G", "H" }

---Like `text.wrap`, but it also breaks a word that is longer than a line.
---@param words string
---@param lead? string
---@return string
local function paragraph(words, lead)
  local room = COLUMNS - text.width(lead or "")
  return text.wrap(
    words:gsub("[^ ]+", function(word)
      local pieces = {}
      while word ~= "" do
        pieces[#pieces + 1], word = text.cut(word, math.max(room, 2))
      end
      return table.concat(pieces, " ")
    end),
    lead
  )
end

---The parts that have something to say.
---@param separator string
---@param ... string|false|nil
---@return string
local function join(separator, ...)
  local given, parts = table.pack(...), {}
  for i = 1, given.n do
    parts[#parts + 1] = given[i] ~= "" and given[i] or nil
  end
  return table.concat(parts, separator)
end

---Aligned columns. Those that do not fit go on in a further table, which repeats the first `keys`.
---@param cells string[][]
---@param keys integer
---@param marks? string[] to put after each row
---@return string
local function tables(cells, keys, marks)
  local widths, key_width = {}, marks and 3 or -2
  for c = 1, #cells[1] do
    widths[c] = 2
    for _, row in ipairs(cells) do
      widths[c] = math.max(widths[c], 2 + text.width(row[c]))
    end
    key_width = key_width + (c <= keys and widths[c] or 0)
  end
  local parts, first = {}, keys + 1
  while first <= #widths do
    local last, width, rows = first, key_width + widths[first], {}
    while last < #widths and width + widths[last + 1] <= COLUMNS do
      last, width = last + 1, width + widths[last + 1]
    end
    for r, row in ipairs(cells) do
      rows[r] = table.move(row, first, last, keys + 1, table.move(row, 1, keys, 1, {}))
      table.insert(rows[r], marks and #parts == 0 and marks[r] or "")
    end
    parts[#parts + 1], first = text.columns(rows, { [#rows[1]] = true }), last + 1
  end
  return table.concat(parts, "\n\n")
end

---@generic T
---@param items T[]
---@return T[] shown
---@return string? remark
local function thin(items)
  if #items <= MOST_ROWS then
    return items
  end
  return curves.spread(items, THINNED_ROWS),
    ("Showing %d of %d points; the HTML report has them all."):format(THINNED_ROWS, #items)
end

---Of many problem sizes, a few whole ones read better than some points of each.
---@param entries parlab.Entry[]
---@param own parlab.Curve[]
---@return parlab.Entry[] shown
---@return string? remark
local function thin_sizes(entries, own)
  local room = MOST_ROWS * #own // #entries
  if #entries <= MOST_ROWS or room < 2 then
    return thin(entries)
  end
  local chosen, is_chosen, shown = curves.spread(own, math.max(2, room // 2)), {}, {}
  for _, curve in ipairs(chosen) do
    is_chosen[curve.n] = true
  end
  for _, entry in ipairs(entries) do
    shown[#shown + 1] = is_chosen[entry.point.n] and entry or nil
  end
  return shown, ("Showing %d of %d sizes; the HTML report has them all."):format(#chosen, #own)
end

---@param entries parlab.Entry[]
---@return string
local function figures(entries)
  local cells, keys = facts.table(entries)
  local marks = { "" }
  for i, entry in ipairs(entries) do
    marks[i + 1] = facts.marks(entry)
  end
  return tables(cells, keys, table.concat(marks) ~= "" and marks or nil)
end

---@param study parlab.Study
---@param own parlab.Curve[]
---@param entries parlab.Entry[]
---@return string
local function remarks(study, own, entries)
  local lines = { paragraph(facts.baseline(own)) }
  for _, note in ipairs(facts.footnotes(entries)) do
    lines[#lines + 1] = paragraph(note.text, note.mark .. " ")
    for _, line in ipairs(note.output or {}) do
      lines[#lines + 1] = paragraph(line, "  | ")
    end
  end
  for _, note in ipairs(facts.notes(study)) do
    lines[#lines + 1] = paragraph(note)
  end
  return table.concat(lines, "\n")
end

---A few points read better as bars than as a curve.
---@param list parlab.Curve[] of one curve
---@param origin string
---@return string
local function speedup_bars(list, origin)
  local rows, full, cells = list[1].rows, 0, {}
  for _, row in ipairs(rows) do
    full = math.max(full, row.p, row.speedup)
  end
  for i, row in ipairs(rows) do
    local bar = sketch.bar(row.speedup, curves.ideal_speedup(list, row.p), full, BAR_WIDTH)
    cells[i] = { text.count(row.p), bar .. " " .. text.number(row.speedup) }
  end
  return ("Speedup (█ %s, · ideal)\n"):format(origin) .. text.columns(cells, { [2] = true })
end

---@param list parlab.Curve[] no more than there are letters
---@return string?
local function speedup_plot(list)
  local counts, origin = curves.counts(list), curves.origin(list[1].study)
  if #counts == 1 then
    return nil
  elseif #list == 1 and #counts <= MOST_BARS and counts[#counts] <= 16 * counts[1] then
    return speedup_bars(list, origin)
  end
  local plot = plots.speedup(list)
  local marks = #list == 1 and "● " .. origin or "A to " .. LETTERS[#list]
  local picture, overlap = sketch.plot(plot, #list == 1 and { "●" } or LETTERS)
  local heading = ("Speedup over p%s (%s)"):format(
    plot.x.base and ", log-log" or "",
    join(", ", marks, overlap and overlap .. " several", "· ideal")
  )
  return heading .. "\n" .. picture
end

---@param own parlab.Curve[]
---@return string?
local function study_plot(own)
  local shown, key = curves.spread(own, #LETTERS), {}
  for i, curve in ipairs(shown) do
    key[i] = LETTERS[i] .. "=" .. text.count(curve.n or 0)
  end
  local picture = speedup_plot(shown)
  return picture and join("\n", picture, #shown > 1 and paragraph(table.concat(key, ", "), "n: "))
end

---@param entries parlab.Entry[]
---@return string?
local function losses(entries)
  local cells, keys = facts.losses(entries)
  return cells and keys and "Where the processors' time went\n" .. tables(cells, keys)
end

---The text that `print(study)` shows.
---@param study parlab.Study
---@param n? number only the series of this problem size
---@return string
function terminal.study(study, n)
  local own = curves.of({ study }, n, "study:print")
  local entries = facts.entries(study, own, n)
  local shown, remark = thin_sizes(entries, own)
  local limits = thin(roofline.rows(own))
  return join(
    "\n\n",
    paragraph(facts.title(study, entries)),
    figures(shown),
    join("\n", remark, remarks(study, own, entries)),
    study_plot(own),
    losses(shown),
    limits[1] and roofline.text(limits),
    study.device and tostring(study:offload()),
    tostring(study:diagnose { n = n })
  )
end

---A, B, ... Z, AA, AB, as the columns of a spreadsheet.
---@param index integer
---@return string
local function letter(index)
  return index == 0 and "" or letter((index - 1) // 26) .. string.char(65 + (index - 1) % 26)
end

---@param list parlab.Curve[]
---@param counts integer[]
---@return string
local function side_by_side(list, counts)
  local cells = { { "p" } }
  for i, p in ipairs(counts) do
    cells[i + 1] = { text.count(p) }
  end
  for c, curve in ipairs(list) do
    local row_at = {}
    for _, row in ipairs(curve.rows) do
      row_at[row.p] = row
    end
    cells[1][2 * c], cells[1][2 * c + 1] = "  " .. letter(c) .. " time", letter(c) .. " speedup"
    for i, p in ipairs(counts) do
      local row = row_at[p]
      local marks = row and facts.marks { point = curve.point_of[row], row = row }
      cells[i + 1][2 * c] = row and join(" ", marks, text.seconds(row.time)) or ""
      cells[i + 1][2 * c + 1] = row and text.number(row.speedup) or ""
    end
  end
  return tables(cells, 1)
end

---Several studies in one table and one plot.
---@param studies parlab.Study[]
---@return string
function terminal.overlay(studies)
  if #studies == 1 then
    return terminal.study(studies[1])
  end
  local list, key, details = curves.of(studies), {}, {}
  for i, curve in ipairs(list) do
    key[i] = paragraph(curve.label, letter(i) .. "  ")
  end
  for i, name in ipairs(curves.names(studies)) do
    local study, own = studies[i], curves.owned(list, studies[i])
    local entries = facts.entries(study, own)
    details[i] = join(
      "\n",
      paragraph(name .. ": " .. facts.kind(study, entries)),
      remarks(study, own, entries),
      paragraph(study:diagnose().headline)
    )
  end
  local counts, remark = thin(curves.counts(list))
  local plotted = table.move(list, 1, math.min(#list, #LETTERS), 1, {})
  return join(
    "\n\n",
    table.concat(key, "\n"),
    join("\n", side_by_side(list, counts), remark),
    speedup_plot(plotted),
    table.concat(details, "\n\n")
  )
end

return terminal
