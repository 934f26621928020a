-- A kind of figure: a partition's owners. A large one is shown by samples.
local core = require "parlab.core"
local markup = require "parlab.view.markup"
local palette = require "parlab.view.palette"
local svg = require "parlab.view.svg"
local text = require "parlab.base.text"
local view = require "parlab.view"

local tag = markup.tag

---@class parlab.Picture
---@field title string
---@field rows integer
---@field cols integer
---@field p integer
---@field owner fun(row: integer, col: integer): integer

local picture = {}

---@param count integer
---@param most integer
---@return integer[] positions from 1
local function sample(count, most)
  local positions, shown = {}, math.min(count, most)
  for i = 0, shown - 1 do
    positions[i + 1] = 1 + count // shown * i + count % shown * i // shown
  end
  return positions
end

---@param self parlab.Picture
---@param most_rows integer
---@param most_cols integer
---@return integer[][] owners
---@return string? remark
local function sampled_owners(self, most_rows, most_cols)
  local owners, cols = {}, sample(self.cols, most_cols)
  for i, row in ipairs(sample(self.rows, most_rows)) do
    owners[i] = {}
    for j, col in ipairs(cols) do
      owners[i][j] = self.owner(row, col)
    end
  end
  local whole = self.rows <= most_rows and self.cols <= most_cols
  return owners, not whole and "Evenly spaced samples; a fine pattern may not show." or nil
end

---@param self parlab.Picture
---@return string
function picture.text(self)
  local width = #tostring(self.p)
  local owners, remark = sampled_owners(self, 24, 81 // (width + 1))
  local lines = { self.title }
  for _, row in ipairs(owners) do
    local cells = {}
    for j, owner in ipairs(row) do
      cells[j] = ("%" .. width .. "d"):format(owner)
    end
    if cells[1] then
      table.insert(lines, table.concat(cells, " "))
    end
  end
  table.insert(lines, remark)
  return table.concat(lines, "\n")
end

---@param owner integer
---@param box table the attributes of a rectangle
---@return parlab.Node
local function block(owner, box)
  box.class, box.fill = palette.class(owner), "currentColor"
  box[1] = tag("title", { "worker " .. owner })
  return tag("rect", box)
end

---@param owners integer[]
---@param top number
---@param width number of a cell
---@param height number
---@return table
local function draw_row(owners, top, width, height)
  local nodes, gap = {}, math.min(1, width / 6)
  for j, owner in ipairs(owners) do
    local left, label = svg.MARGIN + (j - 1) * width, text.count(owner)
    nodes[j] = {
      block(owner, { x = left, y = top, width = width - gap, height = height - gap }),
      svg.width(label) + 4 < width and height >= 14 and tag("text", {
        class = "paper",
        x = left + width / 2,
        y = top + height / 2 + 4,
        ["text-anchor"] = "middle",
        label,
      }),
    }
  end
  return nodes
end

---@param self parlab.Picture
---@return parlab.Drawing
function picture.svg(self)
  local owners, remark = sampled_owners(self, 64, self.rows == 1 and 220 or 64)
  local width = math.min(40, (svg.WIDTH - 2 * svg.MARGIN) / math.max(1, #owners[1]))
  local height = self.rows == 1 and 28 or math.min(width, 560 / #owners)
  local content, legend = {}, {}
  for i, row in ipairs(owners) do
    content[i] = draw_row(row, (i - 1) * height, width, height)
  end
  if self.p > palette.SIZE then
    remark = remark or ("The colours repeat after %d workers."):format(palette.SIZE)
  else
    for worker = 1, self.p do
      local swatch = block(worker, { x = 6, y = -6, width = 12, height = 12 })
      legend[worker] = { label = "worker " .. worker, swatch = swatch }
    end
  end
  return {
    title = self.title,
    legend = legend,
    height = #owners * height + 6,
    content = content,
    note = remark,
  }
end

---@param fn string the function to blame
---@param self parlab.Picture
---@param path string
---@return true? written
---@return string? message
function picture.write(fn, self, path)
  if text.extension(core.check.string(fn, "path", path)) ~= "svg" then
    core.check.expected(fn, "path", path, "a name that ends in .svg")
  end
  return view.write(path, { view.figure(picture, self) })
end

return picture
