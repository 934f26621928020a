-- The line chart in characters.
local axis = require "parlab.view.axis"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local characters = {}

local COLUMNS, CELLS, LEAST_CELLS = 80, 61, 10
local LEAST_HEIGHT, MOST_HEIGHT, TALLER = 9, 13, 4

-- A line's dots sit low, midway or high in their cell, which smooths its slope.
local DOTS, UPRIGHT = { ".", "·", "˙" }, ":"
local LETTERS, OTHERS, OVERLAP, DASH = "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "*", "#", "-"

---@class parlab.CharacterGrid
---@field cells integer in each row
---@field x parlab.Axis
---@field y parlab.Axis
---@field [integer] string[] the rows, from the bottom up

---@param value number
---@return integer
local function round(value)
  return math.floor(value + 0.5)
end

---@param character string
---@param count integer
---@return string[]
local function repeated(character, count)
  local list = {}
  for i = 1, count do
    list[i] = character
  end
  return list
end

---The row or column, from 1 to `count`, of a place on an axis.
---@param at number
---@param count integer
---@return integer
local function cell(at, count)
  return 1 + round(at * (count - 1))
end

---The height at which the ticks fall most nearly on rows.
---@param ticks { at: number }[]
---@param extra integer rows
---@return integer
local function best_height(ticks, extra)
  local best, least = LEAST_HEIGHT, math.huge
  for height = LEAST_HEIGHT + extra, MOST_HEIGHT + extra do
    local worst = 0
    for _, tick in ipairs(ticks) do
      worst = math.max(worst, math.abs(1 + tick.at * (height - 1) - cell(tick.at, height)))
    end
    if worst < least - 0.1 then
      best, least = height, worst
    end
  end
  return best
end

---Joins the points, in every other column.
---@param grid parlab.CharacterGrid
---@param points parlab.ChartPoint[]
---@param mark? string default: dots
local function join(grid, points, mark)
  for i = 2, #points do
    local left, right = points[i - 1], points[i]
    if left.x > right.x then
      left, right = right, left
    end
    local from, to = cell(grid.x.place(left.x), grid.cells), cell(grid.x.place(right.x), grid.cells)
    local start, finish = grid.y.place(left.y), grid.y.place(right.y)
    if not points[i].after_gap then
      for column = from, to, 2 do
        local at = start + (finish - start) * (column - from) / math.max(1, to - from)
        local third = round(at * (#grid - 1) * 3) + 1
        grid[third // 3 + 1][column] = mark or DOTS[third % 3 + 1]
      end
      if to - from < 2 then
        local first, last = cell(start, #grid), cell(finish, #grid)
        for row = math.min(first, last) + 1, math.max(first, last) - 1 do
          grid[row][from] = UPRIGHT
        end
      end
    end
  end
end

---A lone line's points are bullets; several lines get a letter for their colour.
---@param line parlab.ChartLine
---@param count integer of the lines
---@return string
local function mark_of(line, count)
  if count == 1 then
    return "●"
  end
  return line.colour <= #LETTERS and LETTERS:sub(line.colour, line.colour) or OTHERS
end

---@param grid parlab.CharacterGrid
---@param lines parlab.ChartLine[]
---@return boolean overlap whether two lines meet in a cell
local function draw_marks(grid, lines)
  local owners, overlap = {}, false
  for _, line in ipairs(lines) do
    local mark = mark_of(line, #lines)
    for _, point in ipairs(line.points) do
      local row = cell(grid.y.place(point.y), #grid)
      local column = cell(grid.x.place(point.x), grid.cells)
      local place = row * grid.cells + column
      if not point.is_cut then
        owners[place] = owners[place] or mark
        grid[row][column] = owners[place] == mark and mark or OVERLAP
        overlap = overlap or owners[place] ~= mark
      end
    end
  end
  return overlap
end

---The rows with their labels, and the horizontal axis.
---@param grid parlab.CharacterGrid
---@param margin integer columns left of the frame
---@param columns integer
---@return string
local function framed(grid, margin, columns)
  local lines, labels = {}, {}
  for _, tick in ipairs(grid.y.ticks) do
    labels[cell(tick.at, #grid)] = tick.label
  end
  for row = #grid, 1, -1 do
    local label = labels[row] and labels[row] .. " ┤" or "│"
    local padding = (" "):rep(margin + 1 - text.width(label))
    local line = padding .. label .. " " .. table.concat(grid[row])
    table.insert(lines, line:match("^(.*[^ ])"))
  end
  local rule, below = repeated("─", grid.cells), ""
  for _, tick in ipairs(axis.legible(grid.x.ticks, grid.cells - 1)) do
    local column = cell(tick.at, grid.cells)
    rule[column] = "┬"
    local start = math.min(margin + 2 + column - (#tick.label + 1) // 2, columns - #tick.label)
    below = below .. (" "):rep(start - #below) .. tick.label
  end
  table.insert(lines, (" "):rep(margin) .. "└─" .. table.concat(rule))
  table.insert(lines, below)
  return table.concat(lines, "\n")
end

---In a report, one line says what the chart shows. The report names the letters.
---@param plot parlab.Chart
---@param grid parlab.CharacterGrid
---@param data parlab.ChartLine[]
---@param guides parlab.ChartLine[]
---@return string heading
local function draw_for_report(plot, grid, data, guides)
  for _, line in ipairs(guides) do
    join(grid, line.points)
  end
  local key = { "A to " .. LETTERS:sub(#data, #data) }
  if #data == 1 then
    key[1] = "● " .. text.printable(data[1].label or "")
  end
  if draw_marks(grid, data) then
    table.insert(key, OVERLAP .. " several")
  end
  if guides[1] and guides[#guides].label then
    table.insert(key, "· " .. guides[#guides].label)
  end
  return ("%s over %s%s (%s)"):format(
    plot.y.title:sub(1, 1):upper() .. plot.y.title:sub(2),
    plot.x.symbol or plot.x.title,
    plot.x.base and plot.y.base and ", log-log" or "",
    table.concat(key, ", ")
  )
end

---@param grid parlab.CharacterGrid
---@param data parlab.ChartLine[]
---@param guides parlab.ChartLine[]
---@return string[] key an entry for each mark
local function draw_standalone(grid, data, guides)
  local key = {}
  for _, line in ipairs(guides) do
    join(grid, line.points, DASH)
  end
  for _, line in ipairs(data) do
    join(grid, line.kind == "scatter" and {} or line.points)
    if line.label and line.colour <= #LETTERS then
      table.insert(key, mark_of(line, #data) .. " " .. line.label)
    end
  end
  if #data > #LETTERS then
    table.insert(key, ("%s %d more"):format(OTHERS, #data - #LETTERS))
  end
  local names = tables.pluck(guides, "label")
  if names[1] then
    table.insert(key, DASH .. " " .. text.list_some(names, 4, tostring))
  end
  if draw_marks(grid, data) then
    table.insert(key, OVERLAP .. " several")
  end
  return key
end

---Someone's text within so many columns. Names mostly differ at their ends, so the middle goes.
---@param label string
---@param columns integer
---@return string
local function fit(label, columns)
  label = text.printable(label)
  if text.width(label) <= columns then
    return label
  end
  return text.cut(label, columns // 2) .. "…" .. text.tail(label, (columns - 1) // 2)
end

---@param style parlab.AxisStyle
---@param columns integer
---@return string?
local function axis_title(style, columns)
  local scale = style.base and "(log scale)" or ""
  if style.title == "" then
    return style.base and scale
  end
  return fit(style.title .. (style.base and " " or "") .. scale, columns)
end

---@param plot parlab.Chart
---@param body string
---@param key string[]
---@param margin integer
---@param columns integer
---@return string
local function captioned(plot, body, key, margin, columns)
  local lines, x_title = {}, axis_title(plot.x, columns - margin)
  lines[#lines + 1] = plot.title and fit(plot.title, columns)
  lines[#lines + 1] = axis_title(plot.y, columns)
  lines[#lines + 1] = body
  if x_title then
    table.insert(lines, (" "):rep((columns + margin - text.width(x_title)) // 2) .. x_title)
  end
  for i, entry in ipairs(key) do
    local shown = fit(entry, columns)
    if i > 1 and text.width(lines[#lines]) + 3 + text.width(shown) <= columns then
      lines[#lines] = lines[#lines] .. "   " .. shown
    else
      table.insert(lines, shown)
    end
  end
  lines[#lines + 1] = plot.note and fit(plot.note, columns)
  return table.concat(lines, "\n")
end

---@param plot parlab.Chart
---@param x parlab.Axis
---@param y parlab.Axis
---@return string
function characters.draw(plot, x, y)
  local margin = 1 + tables.largest(tables.map(tables.pluck(y.ticks, "label"), text.width))
  local columns = plot.columns or COLUMNS
  local cells = plot.standalone and math.max(LEAST_CELLS, columns - margin - 5) or CELLS
  local grid, data, guides = { cells = cells, x = x, y = y }, {}, {}
  for row = 1, plot.rows or best_height(y.ticks, plot.standalone and TALLER or 0) do
    grid[row] = repeated(" ", cells)
  end
  for _, line in ipairs(plot.lines) do
    if line.kind ~= "band" then
      table.insert(line.kind == "guide" and guides or data, line)
    end
  end
  if plot.standalone then
    local key = draw_standalone(grid, data, guides)
    return captioned(plot, framed(grid, margin, columns), key, margin, columns)
  end
  local heading = draw_for_report(plot, grid, data, guides)
  return heading .. "\n" .. framed(grid, margin, columns)
end

return characters
