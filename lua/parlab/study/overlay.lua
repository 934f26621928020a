-- pl.overlay: several studies in one table and one set of plots.
local check = require("parlab.core").check
local study = require "parlab.study"

---Several studies side by side.
---@class parlab.Overlay
---@field studies parlab.Study[]
local Overlay = {}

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
  return require("parlab.study.document").write(
    fn,
    study.check_all(
      fn,
      type(self) == "table" and self.studies
        or check.fail(fn, "call it on an overlay, with a colon")
    ),
    path,
    options
  )
end

local metatable = { __name = "parlab.overlay", __index = Overlay }

---@param self parlab.Overlay
---@return string
function metatable.__tostring(self)
  local studies = study.check_all("tostring", self.studies)
  return require("parlab.study.document.terminal").overlay(studies)
end

---@param studies parlab.Study[]
---@return parlab.Overlay
return function(studies)
  local fn = "pl.overlay"
  if study.is(studies) or type(studies) == "table" and next(studies) == nil then
    check.fail(fn, "give a list of studies, as in pl.overlay{ a, b }")
  end
  local count = #study.check_all(fn, studies)
  return setmetatable({ studies = table.move(studies, 1, count, 1, {}) }, metatable)
end
