---@meta
-- The userdata behind lua/parlab/partition. `fn` is the function to blame.

---@class parlab.core.loop
---@field schemes string[]
---@field takes_chunk table<string, true> the schemes that always have one
local loop = {}

---@param fn string
---@param options parlab.LoopOptions with both bounds, and costs as a number or an array
---@return userdata
function loop.new(fn, options) end

---@param handle userdata
---@param iteration integer
---@return integer
function loop.owner(handle, iteration) end

---@param handle userdata
---@param worker integer
---@return integer
function loop.count(handle, worker) end

---@param handle userdata
---@param worker integer
---@return number
function loop.load(handle, worker) end

---@param handle userdata
---@param worker integer
---@return fun(): integer?, integer?
function loop.ranges(handle, worker) end

---@param handle userdata
---@return parlab.LoopOutcome
function loop.outcome(handle) end

---@class parlab.core.grid
local grid = {}

---@param fn string
---@param options table
---@return userdata
---@return integer down workers
---@return integer across
function grid.new(fn, options) end

---@param handle userdata
---@param row integer
---@param col integer
---@return integer
function grid.owner(handle, row, col) end

---@param handle userdata
---@param worker integer
---@return integer
function grid.count(handle, worker) end

---@param handle userdata
---@param fn string
---@param options parlab.StencilOptions
---@return parlab.Traffic
function grid.traffic(handle, fn, options) end

---@param handle userdata
---@param fn string
---@param options parlab.StencilOptions
---@return parlab.WorkerTraffic[]
function grid.worker_traffic(handle, fn, options) end

---Its list part holds the subscripts, each `{ loop = , offset = }`; loop 0 is none.
---@alias parlab.Access { variable: integer, writes: boolean, name: string, text: string }

---Source and sink are positions among the accesses. The lists have an entry for each loop.
---@class parlab.FoundDependence
---@field kind "flow"|"anti"|"output"
---@field source integer
---@field sink integer
---@field distance (integer|"*")[]
---@field carried boolean[]

---@class parlab.core.dependence
local dependence = {}

---@param accesses parlab.Access[] in the order of the body
---@param loops integer
---@return parlab.FoundDependence[]
function dependence.find(accesses, loops) end

---@param accesses parlab.Access[]
---@param loops integer
---@param row_major boolean
---@return integer[] loops the outermost first
function dependence.best_order(accesses, loops, row_major) end
