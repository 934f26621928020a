---@meta

---@class parlab.core.scenario
local scenario = {}

---The time T(n, p) for the size n on p processors.
---```lua
---local s = pl.scenario { serial = 2, parallel = 8 }
---print(s:time(1, 4)) --> 4.0
---```
---@param n number
---@param p integer
---@return number
function scenario:time(n, p) end

---The sequential time over T(n, p).
---```lua
---local s = pl.scenario { serial = 2, parallel = 8 }
---print(s:speedup(1, 4)) --> 2.5
---```
---@param n number
---@param p integer
---@return number
function scenario:speedup(n, p) end

---The speedup over p.
---```lua
---local s = pl.scenario { serial = 2, parallel = 8 }
---print(s:efficiency(1, 4)) --> 0.625
---```
---@param n number
---@param p integer
---@return number
function scenario:efficiency(n, p) end

---The processor time beyond the sequential program's, p Tp - T1.
---```lua
---local s = pl.scenario { serial = 2, parallel = 8 }
---print(s:total_overhead(1, 4)) --> 6.0
---```
---@param n number
---@param p integer
---@return number
function scenario:total_overhead(n, p) end

---The p with the least time; math.huge if more always helps.
---```lua
---local s = pl.scenario {
---  parallel = function(n) return n end,
---  overhead = function(n, p) return p end,
---}
---print(s:best_p(100)) --> 10
---```
---@param n number
---@return number
function scenario:best_p(n) end

---The least n that holds the efficiency on p processors; math.huge if none does.
---```lua
---local s = pl.scenario { serial = 1, parallel = function(n) return n end }
---print(s:isoefficiency(11, 0.5))
---```
---@param p integer
---@param efficiency number
---@return number
function scenario:isoefficiency(p, efficiency) end

---The memory that each processor needs at the least n that holds the efficiency.
---```lua
---local s = pl.scenario {
---  parallel = function(n) return n end,
---  overhead = function(n, p) return p end,
---  memory = function(n) return n end,
---}
---print(s:scalability(11, 0.5))
---```
---@param p integer
---@param efficiency number
---@return number
function scenario:scalability(p, efficiency) end

---The largest p that holds the efficiency within `memory` for each processor.
---```lua
---local s = pl.scenario {
---  parallel = function(n) return n end,
---  overhead = function(n, p) return p end,
---  memory = function(n) return n end,
---}
---print(s:max_p(1000, 0.5))
---```
---@param memory number
---@param efficiency number
---@return number
function scenario:max_p(memory, efficiency) end

---Whether p Tp stays within a constant factor of the sequential time as n grows.
---```lua
---local s = pl.scenario { serial = 1, parallel = function(n) return n end }
---print(s:cost_optimal(math.sqrt)) --> true
---```
---@param p integer|fun(n: number): number
---@return boolean
function scenario:cost_optimal(p) end
