-- The plots that a report can hold, by name, ready for SVG.
local chart = require "parlab.view.chart"
local plots = require "parlab.study.document.plots"
local stack = require "parlab.view.bars"

local drawings = {}

---In the order of the page.
drawings.NAMES = { "time", "speedup", "efficiency", "karp_flatt", "losses", "roofline" }

---@param name string one of `drawings.NAMES`
---@param list parlab.Curve[]
---@return parlab.Drawing? drawing unless the curves lack what it shows
function drawings.draw(name, list)
  local plot = plots[name](list)
  return plot and (name == "losses" and stack or chart).svg(plot)
end

return drawings
