-- Renders a document as text, at most 80 columns wide.
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"
local thin = require "parlab.view.thin"

local terminal = {}

local COLUMNS, MOST_ROWS, THINNED_ROWS = 80, 40, 20

---Like `text.wrap`, but it also breaks a word that is longer than a line.
---@param words string
---@param lead? string
---@return string
local function wrap(words, lead)
  local room, shown = math.max(2, COLUMNS - text.width(lead or "")), text.printable(words)
  local function split(word)
    if #word <= room then
      return word
    end
    local pieces = {}
    while word ~= "" do
      local head, rest = text.cut(word, room)
      table.insert(pieces, head)
      word = rest
    end
    return table.concat(pieces, " ")
  end
  if #shown > room then
    shown = shown:gsub("[^ ]+", split)
  end
  return text.wrap(shown, lead)
end

---@param row string[]
---@return string[]
local function printable(row)
  return tables.map(row, text.printable)
end

---Of many groups, a few whole ones read better than some rows of each.
---@param block parlab.Table
---@return integer[] shown the numbers of the rows
---@return string? remark
local function choose_rows(block)
  local all, groups = {}, tables.distinct(block.groups or {})
  for i = 1, #block.rows do
    all[i] = i
  end
  if #all <= MOST_ROWS or not block.noun then
    return all
  end
  local remark = "Showing %d of %d %s; the HTML report has them all."
  local room = MOST_ROWS * #groups // #all
  if room < 2 then
    return thin(all, THINNED_ROWS), remark:format(THINNED_ROWS, #all, block.noun)
  end
  local chosen = thin(groups, math.max(2, room // 2))
  local is_chosen = tables.set(chosen)
  local shown = tables.filter(all, function(i)
    return is_chosen[block.groups[i]]
  end)
  return shown, remark:format(#chosen, #groups, block.groups.noun)
end

---Columns that do not fit go on in a further table, which repeats the first `keys`.
---@param cells string[][]
---@param keys integer
---@param marks string[] to put after each row of the first table
---@return string
local function split_columns(cells, keys, marks)
  local widths, key_width = {}, table.concat(marks) == "" and -2 or 3
  for c = 1, #cells[1] do
    widths[c] = 2
    for _, row in ipairs(cells) do
      widths[c] = math.max(widths[c], 2 + text.width(row[c]))
    end
    if c <= keys then
      key_width = key_width + widths[c]
    end
  end
  local parts, first = {}, keys + 1
  while first <= #widths do
    local last, width, rows = first, key_width + widths[first], {}
    while last < #widths and width + widths[last + 1] <= COLUMNS do
      last = last + 1
      width = width + widths[last]
    end
    for r, row in ipairs(cells) do
      rows[r] = table.move(row, first, last, keys + 1, table.move(row, 1, keys, 1, {}))
      table.insert(rows[r], #parts == 0 and marks[r] or "")
    end
    table.insert(parts, text.columns(rows, { [#rows[1]] = true }))
    first = last + 1
  end
  return table.concat(parts, "\n\n")
end

---Each gives the text of one kind of block.
---@type table<string, fun(block: any): string?>
local RENDER = {}

---@param blocks parlab.Block[]
---@param separator string but an empty line comes around a section and before a figure
---@return string
local function join(blocks, separator)
  local parts, previous = {}, nil
  for _, block in ipairs(blocks) do
    local shown = RENDER[block.kind](block)
    if shown then
      if previous then
        local is_apart = previous == "section" or block.kind == "section" or block.kind == "figure"
        table.insert(parts, is_apart and "\n\n" or separator)
      end
      table.insert(parts, shown)
      previous = block.kind
    end
  end
  return table.concat(parts)
end

function RENDER.paragraph(block)
  if block.unbroken then
    return text.printable(block.text)
  end
  return wrap(block.text, block.lead)
end

function RENDER.output(block)
  local lines = {}
  for i, line in ipairs(block.lines) do
    lines[i] = wrap(line, "  | ")
  end
  return table.concat(lines, "\n")
end

function RENDER.terms(block)
  local rows = tables.map(block.rows, printable)
  return text.columns(rows, { true, not rows[1][3], true })
end

function RENDER.table(block)
  local shown, remark = choose_rows(block)
  local cells, marks = {}, {}
  if block.heads then
    cells[1], marks[1] = printable(block.heads), ""
  end
  for _, i in ipairs(shown) do
    table.insert(cells, printable(block.rows[i]))
    table.insert(marks, block.marks and block.marks[i] or "")
  end
  local parts = {}
  if block.keys then
    parts[1] = split_columns(cells, block.keys, marks)
  else
    parts[1] = text.columns(cells, block.left)
  end
  local has_footnotes = block.footnotes and block.footnotes[1]
  if has_footnotes then
    table.insert(parts, "")
  end
  table.insert(parts, remark)
  if has_footnotes then
    table.insert(parts, join(block.footnotes, "\n"))
  end
  return table.concat(parts, "\n")
end

function RENDER.verdict(block)
  local items = text.words(block.advice or "", "[^\n]+")
  local advice, lines = table.remove(items, 1) or "", {}
  if block.cause then
    lines[1] = wrap(("%s (%s)"):format(block.headline, block.cause), "Cause:    ")
    lines[2] = wrap(block.evidence, "Evidence: ")
    lines[3] = wrap(advice, "Try:      ")
  else
    lines[1] = wrap(("%s %s %s"):format(block.headline, block.evidence or "", advice))
  end
  for _, item in ipairs(items) do
    table.insert(lines, wrap(item, "          - "))
  end
  if block.source then
    table.insert(lines, wrap(block.source.code, ("%8d│ "):format(block.source.line)))
  end
  return table.concat(lines, "\n")
end

function RENDER.figure(block)
  return block.drawer.text(block.data)
end

function RENDER.section(block)
  local body = join(block, "\n")
  return block.heading and wrap(block.heading) .. "\n" .. body or body
end

---@param document table with its choices made
---@return string
function terminal.render(document)
  local body, title, subtitle = join(document, "\n\n"), document.title, document.subtitle
  if title and subtitle then
    title = title .. ": " .. subtitle
  elseif subtitle then
    title = subtitle:sub(1, 1):upper() .. subtitle:sub(2)
  end
  if not title then
    return body
  elseif body == "" then
    return wrap(title)
  end
  -- A verdict that comes first completes the title.
  return wrap(title) .. (document[1].kind == "verdict" and "\n" or "\n\n") .. body
end

return terminal
