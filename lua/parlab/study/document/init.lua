-- Writes studies as an HTML page or as one SVG plot.
local core = require "parlab.core"
local curves = require "parlab.study.document.curves"
local drawings = require "parlab.study.document.drawings"
local html = require "parlab.study.document.html"
local svg = require "parlab.view.svg"
local text = require "parlab.base.text"

local check = core.check

local report = {}

---@class parlab.ReportOptions
---@field title? string default: the study's name
---@field plot? "time"|"speedup"|"efficiency"|"karp_flatt"|"losses"|"roofline" of an SVG file
---@field predict? integer|false the p that the forecast reaches; default: 4 times the largest, if
---there is one series
---@field n? number show only the series of this problem size

local OPTIONS = { "title", "plot", "predict", "n" }

local MISSING = {
  karp_flatt = "timings at two processor counts or more",
  losses = "a parallel run of a kernel, or one with CPU times",
  roofline = "a kernel that does flops, measured with the option probe or the option machine",
}

---@param fn string
---@param studies parlab.Study[]
---@param list parlab.Curve[]
---@param options parlab.ReportOptions
---@return string
local function single_plot(fn, studies, list, options)
  local name = options.plot or "speedup"
  local drawing = drawings.draw(name, list)
    or check.fail(fn, ("the %s plot needs %s"):format(name, MISSING[name]))
  local subject = #studies == 1 and studies[1].name
  drawing.title =
    text.printable(options.title or drawing.title .. (subject and ": " .. subject or ""))
  return svg.document(drawing)
end

---@param fn string the function to blame
---@param path string
---@param options? parlab.ReportOptions
---@return parlab.ReportOptions options
---@return string extension
function report.check(fn, path, options)
  local extension = text.extension(check.string(fn, "path", path))
  if extension ~= "html" and extension ~= "htm" and extension ~= "svg" then
    check.expected(fn, "path", path, "a name that ends in .html or .svg")
  end
  options = check.options(fn, options, OPTIONS)
  if options.title ~= nil then
    check.string(fn, "title", options.title)
  end
  if options.plot ~= nil and extension ~= "svg" then
    check.fail(fn, "plot picks the one plot of an .svg file, but a page has them all")
  end
  check.choice(fn, "plot", options.plot or "speedup", drawings.NAMES)
  return options, extension --[[@as string]]
end

---The path's extension decides between a page and a plot. Several studies share each plot.
---@param fn string the function to blame
---@param studies parlab.Study[]
---@param path string
---@param options? parlab.ReportOptions
---@param comparison? parlab.Comparison shown first on a page
---@return true? written
---@return string? message
function report.write(fn, studies, path, options, comparison)
  local extension
  options, extension = report.check(fn, path, options)
  local list = curves.of(studies, options.n, fn)
  if options.predict ~= false then
    curves.add_forecasts(
      list,
      options.predict ~= nil and check.number(fn, "predict", options.predict, "count") or nil
    )
  end
  return core.text.write_file(
    path,
    extension == "svg" and single_plot(fn, studies, list, options)
      or html(studies, list, options, comparison)
  )
end

return report
