-- pl.overlay: several studies in one table and one set of plots.
local check = require("parlab.core").check
local document = require "parlab.study.document"
local object = require "parlab.base.object"
local study = require "parlab.study"

---Several studies side by side.
---@class parlab.Overlay
---@field studies parlab.Study[]
local Overlay = {}

local kind = object.kind("overlay", {
  methods = Overlay,
  check = function(fn, _, self)
    return { studies = study.check_all(fn, self.studies) }
  end,
  show = function(self)
    return document.text("tostring", self.studies)
  end,
})

---Writes a self-contained HTML page, or one plot as SVG.
---```lua
---local old = pl.study { name = "old", p = { 1, 2, 4 }, time = { 6, 4, 3 } }
---local new = pl.study { name = "new", p = { 1, 2, 4 }, time = { 6, 3, 2 } }
---assert(pl.overlay({ old, new }):report("both.html"))
---```
---@param path string
---@param options? parlab.ReportOptions
---@return true? written
---@return string? message
function Overlay:report(path, options)
  local fn = "overlay:report"
  return document.write(fn, kind.self(fn, self).studies, path, options)
end

---@param studies parlab.Study[]
---@return parlab.Overlay
return function(studies)
  local fn = "pl.overlay"
  if study.is(studies) or type(studies) == "table" and next(studies) == nil then
    check.fail(fn, "give a list of studies, as in pl.overlay{ a, b }")
  end
  local count = #study.check_all(fn, studies)
  return kind.new { studies = table.move(studies, 1, count, 1, {}) }
end
