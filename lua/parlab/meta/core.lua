---@meta parlab.core
-- The files in this folder declare what parlab implements in C, for editors and the type checker.

---@class parlab.core
---@field version string
---@field interpreter string the Lua that parlab was built for, as a command
---@field arrays parlab.core.arrays
---@field atomic parlab.atomic
---@field builds parlab.core.builds
---@field check parlab.core.check
---@field compiled parlab.core.compiled
---@field dependence parlab.core.dependence
---@field accesses parlab.core.accesses
---@field execution parlab.core.execution
---@field forecast parlab.core.forecast
---@field graph parlab.core.graph
---@field grid parlab.core.grid
---@field kernels parlab.core.kernels
---@field laws parlab.core.laws
---@field load parlab.core.load
---@field loop parlab.core.loop
---@field machine parlab.core.machine
---@field models parlab.core.models
---@field network parlab.core.network
---@field parallel parlab.core.parallel
---@field packing parlab.core.packing
---@field probe parlab.core.probe
---@field process parlab.core.process
---@field scenario parlab.core.scenario
---@field schedule parlab.core.schedule
---@field shuffle parlab.core.shuffle
---@field signals parlab.core.signals
---@field stats parlab.core.stats
---@field text parlab.core.text
---@field trace parlab.core.trace
---@field trials parlab.core.trials
local core = {}

return core
