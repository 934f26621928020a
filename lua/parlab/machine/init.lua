-- pl.machine: this machine's description, its probed profile, or a profile that is typed in.
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local object = require "parlab.base.object"
local profile = require "parlab.machine.profile"
local schema = require("parlab.base.options").schema
local tables = require "parlab.base.tables"

local check = core.check

---A machine's processors, caches and memory, and its rates where they are known.
---@class parlab.Machine: parlab.MachineData
local Machine = {}

local kind = object.kind("machine", {
  methods = Machine,
  check = profile.check,
  show = function(self)
    return require("parlab.machine.document").text(self)
  end,
})

local machine = { kind = kind }

local DEFAULT_BUDGET = 10

machine.PROBING = schema("parlab.ProbeOptions", {
  { "probe", "flag", "measure peak flop/s, bandwidths, latencies and the costs of threads" },
  { "budget", "seconds", "the time that @probe may take (default: 10 s)" },
})

---@class parlab.MachineOptions: parlab.MachineData, parlab.ProbeOptions

-- Studies are a layer above machines, and their module supplies this. Until it has, none exists.
---@type function
local predictor = function(fn, _, study)
  check.expected(fn, "study", study, "a study")
end

---@param predict fun(fn: string, machine: any, study: any, p: any, options: any): table
function machine.set_predictor(predict)
  predictor = predict
end

---A kernel's time on p of this machine's processors, from a study with a run on one.
---```lua
---local here = pl.machine { probe = true, budget = 0.1 }
---local study = pl.measure { kernel = "sum", n = 1e6, runs = 3, machine = here }
---local server = pl.machine { processors = 64, peak = 5e12, bandwidth = 400e9 }
---print(server:predict(study, 32))
---```
---@param study parlab.Study
---@param p integer
---@param options? { n: number? }
---@return parlab.MachinePrediction
function Machine:predict(study, p, options)
  return predictor("machine:predict", self, study, p, options)
end

---Writes the machine as JSON, for `pl.load_machine`.
---```lua
---assert(pl.machine():save("machine.json"))
---```
---@param path string
---@return true? saved
---@return string? message
function Machine:save(path)
  local fn = "machine:save"
  local document = require("parlab.machine.format").write(kind.self(fn, self))
  return core.text.write_file(check.string(fn, "path", path), document)
end

---@param data parlab.MachineData?
---@param message? string
---@return parlab.Machine?
---@return string? message
function machine.from_data(data, message)
  if not data then
    return nil, message
  end
  return kind.new(data)
end

---@param options? parlab.MachineOptions
---@return parlab.Machine?
---@return string? message
function machine.new(options)
  local fn = "pl.machine"
  local given = check.options(fn, options, { "probe", "budget", table.unpack(profile.FIELDS) })
  local probing = machine.PROBING:check(fn, { probe = given.probe, budget = given.budget })
  if probing.budget and not probing.probe then
    errors.misuse(fn, "@budget goes with @probe")
  end
  for _, field in ipairs(profile.FIELDS) do
    if given[field] ~= nil and probing.probe then
      check.fail(fn, ("probe measures this machine, so give no %s"):format(field))
    end
  end
  local typed = tables.pick(given, profile.FIELDS)
  if probing.probe then
    return machine.from_data(require("parlab.machine.probe")(probing.budget or DEFAULT_BUDGET))
  elseif next(typed) then
    return kind.new(profile.check(fn, "", typed))
  end
  return kind.new(core.machine.describe())
end

return machine
