-- pl.machine: this machine's description, its probed profile, or a profile that is typed in.
local core = require "parlab.core"
local profile = require "parlab.machine.profile"

local check = core.check

---A machine's processors, caches and memory, and its rates where they are known.
---@class parlab.Machine: parlab.MachineData
local Machine = {}

local metatable = { __name = "parlab.machine", __index = Machine }

local machine = {}

---@class parlab.MachineOptions: parlab.MachineData
---@field probe? boolean measure this machine's rates and costs
---@field budget? number seconds for that; default: 10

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
  return require("parlab.study.on_machine")(self, study, p, options)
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
  local document = require("parlab.machine.format").write(profile.check(fn, "machine", self))
  return core.text.write_file(check.string(fn, "path", path), document)
end

---@param self parlab.Machine
---@return string
function metatable.__tostring(self)
  return require("parlab.machine.document").describe(self)
end

---@param data parlab.MachineData?
---@param message? string
---@return parlab.Machine?
---@return string? message
function machine.from_data(data, message)
  if not data then
    return nil, message
  end
  ---@cast data parlab.Machine
  return (setmetatable(data, metatable))
end

---@param options? parlab.MachineOptions
---@return parlab.Machine?
---@return string? message
function machine.new(options)
  local fn = "pl.machine"
  local given = check.options(fn, options, { "probe", "budget", table.unpack(profile.FIELDS) })
  local probes = check.flag(fn, "probe", given.probe)
  if given.budget ~= nil and not probes then
    check.fail(fn, "the option budget goes with the option probe")
  end
  for _, field in ipairs(profile.FIELDS) do
    if given[field] ~= nil and probes then
      check.fail(fn, ("probe measures this machine, so give no %s"):format(field))
    elseif given[field] ~= nil then
      local fields = {}
      for _, key in ipairs(profile.FIELDS) do
        fields[key] = given[key]
      end
      return machine.from_data(profile.check(fn, "", fields))
    end
  end
  if not probes then
    return machine.from_data(core.machine.describe())
  end
  local budget = check.number(fn, "budget", given.budget or 10, "positive")
  return machine.from_data(require("parlab.machine.probe")(budget))
end

return machine
