-- A trace as users get it, with its methods.
local object = require "parlab.base.object"
local text = require "parlab.base.text"
local what_if = require "parlab.trace.what_if"
local words = require "parlab.trace.words"

---What a program would do on p free processors, from one run on those at hand.
---@class parlab.Trace: parlab.TraceRecord
local Trace = {}

local kind = object.kind("trace", {
  methods = Trace,
  facts = true,
  show = function(self)
    return require("parlab.view").text(require("parlab.trace.document").of(self))
  end,
})

local answer_kind = object.kind("trace_what_if", {
  facts = true,
  show = function(self)
    return text.wrap(text.printable(words.what_if(self)))
  end,
})

---The time if one place, or a whole function, were faster or took no time. At a lock that is the
---time for which it is held, and at a loop or a barrier, the wait for the last thread.
---```lua
---local trace = assert(pl.trace { command = { "seq", "3000000" }, p = 8 })
---print(trace:what_if { place = trace.losses[1].place, speedup = 2 })
---```
---@param options parlab.TraceWhatIfOptions
---@return parlab.TraceWhatIf
function Trace:what_if(options)
  local fn = "trace:what_if"
  return answer_kind.new(what_if.answer(fn, kind.self(fn, self), options))
end

---Writes the whole trace as .json, which both `pl.load_trace` and Perfetto open.
---```lua
---local trace = assert(pl.trace { command = { "seq", "100000" }, p = 8 })
---assert(trace:save("trace.json"))
---```
---@param path string
---@return true? saved
---@return string? message
function Trace:save(path)
  local fn = "trace:save"
  return require("parlab.trace.format").save(fn, kind.self(fn, self), path)
end

---Writes an .html page, or the Gantt chart as .svg.
---```lua
---local trace = assert(pl.trace { command = { "seq", "100000" }, p = 8 })
---assert(trace:report("trace.html"))
---```
---@param path string
---@param options? { title: string? }
---@return true? written
---@return string? message
function Trace:report(path, options)
  local fn = "trace:report"
  return require("parlab.trace.document").report(fn, kind.self(fn, self), path, options)
end

return kind
