-- The study object. Each method's work is in a module of its own, loaded on first use.
local check = require("parlab.core").check
local check_list = require "parlab.base.check_list"
local machine = require "parlab.machine"
local object = require "parlab.base.object"
local record = require "parlab.study.record"

---Timings over p, and over n where that varies, with what can be learnt from them.
---@class parlab.Study: parlab.Record
local Study = {}

-- A report asks one study many questions, and its copy is checked only once.
local is_checked = setmetatable({}, { __mode = "k" })

local kind

kind = object.kind("study", {
  methods = Study,
  check = function(fn, _, value)
    if is_checked[value] then
      return value
    end
    local copy = kind.new(record.check(fn, value))
    is_checked[copy] = true
    return copy
  end,
  show = function(self)
    return require("parlab.study.document").text("tostring", { self })
  end,
})

local study = { is = kind.is, check = kind.check, metatable = kind.metatable }

---@param fn string
---@param list any
---@return parlab.Study[] copies checked ones
function study.check_all(fn, list)
  local copies = check_list(fn, "studies", list, study.check)
  if #copies == 0 then
    check.fail(fn, "there are no studies")
  end
  return copies
end

---The figures for each point that has a timing, by rising p and then n.
---```lua
---local study = pl.study { p = { 1, 2, 4 }, time = { 6, 4, 3 } }
---print(study:rows()[3].speedup) --> 2.0
---print(study:rows())
---```
---@return parlab.Row[]
function Study:rows()
  return require("parlab.study.series").rows(kind.self("study:rows", self))
end

---The fastest row. Its `ties` are the rows that are within noise of it. With several sizes, it is
---of the largest; under weak scaling, of the largest p.
---```lua
---local params = { chunk = { 1, 16, 256 } }
---local time = { { 9.0, 9.1, 9.2 }, { 5.0, 5.1, 5.2 }, { 5.1, 5.2, 5.3 } }
---local best = pl.study({ p = { 4, 4, 4 }, time = time, params = params }):best()
---print(best.params.chunk) --> 16
---print(best.ties[1].params.chunk) --> 256
---```
---@param options? parlab.BestOptions
---@return parlab.Row
function Study:best(options)
  local fn = "study:best"
  return require("parlab.study.best").study(fn, kind.self(fn, self), options)
end

---The part of the study that has these values of its parameters, as a study of its own.
---```lua
---local params = { chunk = { 1, 1, 16, 16 } }
---local study = pl.study { p = { 1, 2, 1, 2 }, time = { 8, 8, 6, 3 }, params = params }
---print(study:select({ chunk = 1 }):rows()[2].speedup) --> 1.0
---```
---@param setting table<string, parlab.Value|parlab.Value[]> one value of each, or several
---@return parlab.Study
function Study:select(setting)
  local fn = "study:select"
  return study.from_record(fn, require("parlab.study.select")(fn, kind.self(fn, self), setting))
end

---Why the program stops scaling.
---```lua
---local study = pl.study { p = { 1, 2, 4, 8 }, time = { 100, 55, 32.5, 21.3 } }
---local diagnosis = study:diagnose()
---print(diagnosis.cause) --> serial
---```
---@param options? parlab.DiagnoseOptions
---@return parlab.Diagnosis
function Study:diagnose(options)
  local fn = "study:diagnose"
  return require("parlab.study.diagnose").study(fn, kind.self(fn, self), options)
end

---The time on `p` processors, with a 90% interval.
---```lua
---local study = pl.study { p = { 1, 2, 4, 8 }, time = { 100, 55, 32.5, 21.3 } }
---print(study:predict(32))
---```
---@param p integer
---@param options? { n: number? }
---@return parlab.Prediction
function Study:predict(p, options)
  local fn = "study:predict"
  return require("parlab.study.predict").study(fn, kind.self(fn, self), p, options)
end

---A named model fitted to the timings.
---```lua
---local study = pl.study { p = { 1, 2, 4, 8 }, time = { 100, 55, 32.5, 21.3 } }
---print(study:fit { model = "amdahl" })
---```
---@param options? parlab.FitOptions
---@return parlab.Fit
function Study:fit(options)
  local fn = "study:fit"
  return require("parlab.study.fit").study(fn, kind.self(fn, self), options)
end

---How many processors to use, and which count to measure next.
---```lua
---local study = pl.study { p = { 1, 2, 4, 8 }, time = { 100, 55, 32.5, 21.3 } }
---print(study:plan { efficiency = 0.6, deadline = 18 })
---```
---@param options? parlab.PlanOptions
---@return parlab.Plan
function Study:plan(options)
  local fn = "study:plan"
  return require("parlab.study.plan").study(fn, kind.self(fn, self), options)
end

---Each point of a kernel's study against the limits of the machine.
---```lua
---local study = pl.measure { kernel = "triad", n = 1e5, p = 1, runs = 3 }
---local machine = pl.machine { processors = 8, peak = 4e11, bandwidth = 1e11 }
---print(study:roofline { machine = machine })
---```
---@param options? { machine: parlab.Machine?, n: number? }
---@return parlab.RooflineRow[]
function Study:roofline(options)
  return require("parlab.study.roofline").study(kind.self("study:roofline", self), options)
end

---For a kernel that was measured with `backend = "opencl"`: where each call's time went, the
---speedup over the CPU with and without transfers, and the size from which offloading pays.
---```lua
---local study = pl.measure { kernel = "sum", dtype = "f32", backend = "opencl", n = 1e4, runs = 1 }
---print(study and study:offload() or "no OpenCL device")
---```
---@return parlab.Offload
function Study:offload()
  return require("parlab.study.offload").of(kind.self("study:offload", self))
end

---@class parlab.SaveOptions
---@field format? "json"|"csv"|"markdown"|"extrap" default: by the file's extension

---Writes the study to a file, in the format that the name's extension stands for.
---```lua
---local study = pl.study { p = { 1, 2, 4, 8 }, time = { 100, 55, 32.5, 21.3 } }
---assert(study:save("study.json"))
---```
---@param path string
---@param options? parlab.SaveOptions
---@return true? saved
---@return string? message
function Study:save(path, options)
  local fn = "study:save"
  local checked, format = kind.self(fn, self), check.options(fn, options, { "format" }).format
  return require("parlab.study.formats"):save(fn, checked, path, format)
end

---Writes a self-contained HTML page, or one plot as SVG.
---```lua
---local study = pl.study { p = { 1, 2, 4, 8 }, time = { 100, 55, 32.5, 21.3 } }
---assert(study:report("study.html", { predict = 64 }))
---```
---@param path string
---@param options? parlab.ReportOptions
---@return true? written
---@return string? message
function Study:report(path, options)
  local fn = "study:report"
  return require("parlab.study.document").write(fn, { kind.self(fn, self) }, path, options)
end

---A study from a record, which is checked and copied.
---@param fn string the function to blame
---@param given table
---@return parlab.Study
function study.from_record(fn, given)
  return kind.new(record.check(fn, given))
end

machine.set_predictor(function(fn, target, given, p, options)
  local checked = study.check(fn, "study", given)
  return require("parlab.study.on_machine").predict(fn, target, checked, p, options)
end)

return study
