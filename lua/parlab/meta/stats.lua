---@meta

---@class parlab.core.stats
local stats = {}

---@class parlab.Summary
---@field median number
---@field low number the median's 95% interval; below six samples, their range
---@field high number
---@field confidence number of that interval
---@field relative_error number the median's standard error over the median; 0 for one sample
---@field low_fence number a sample outside the fences is an outlier
---@field high_fence number

---@param samples number[]
---@return parlab.Summary
function stats.summarize(samples) end

---What the speedups of a series are measured against.
---@class parlab.Reference
---@field p integer the fewest processors in the series
---@field time number the time there
---@field sequential? number the time of the fastest sequential program
---@field weak boolean

---@class parlab.Metrics
---@field speedup number
---@field efficiency number
---@field cost number p times the time
---@field karp_flatt? number absent at the fewest processors

---@param reference parlab.Reference
---@param p number
---@param time number
---@return parlab.Metrics
function stats.metrics(reference, p, time) end

---What the processors did in one run of a team, as fractions of p times its time.
---@param p integer
---@param time number
---@param serial number
---@param overhead number
---@param busy number[]
---@return { work: number, serial: number, imbalance: number, overhead: number }
function stats.activity(p, time, serial, overhead, busy) end

---@param timings parlab.Timings
---@param facts { cores: integer?, memory_bound: boolean? }
---@param losses? parlab.Losses at the last point
---@return string finding
---@return integer from the point where the pattern starts
function stats.diagnose(timings, facts, losses) end

---Tests all the points together. `suspect` is an undecided slowdown too large to let pass.
---@param old number[][] the samples of each point
---@param new number[][]
---@param threshold number
---@param tests? integer that share the level, if they are more than these
---@return { change: number, margin: number, verdict: string, suspect: boolean }[]
function stats.compare(old, new, threshold, tests) end
