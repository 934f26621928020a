---@meta

---One series, as C takes it.
---@class parlab.Timings
---@field p integer[] rising
---@field time number[]
---@field error number[] relative; 0 for a single run
---@field weak boolean
---@field shortest? number no prediction goes below it

---@class parlab.core.forecast
local forecast = {}

---@alias parlab.Forecast { time: number, low: number, high: number, doubt: string? }

---@param timings parlab.Timings
---@param p number
---@return parlab.Forecast
function forecast.predict(timings, p) end

---With other constants, for the benchmark that fits them.
---@param timings parlab.Timings
---@param counts number[]
---@param tuning? table fields of pl_tuning in csrc/stats/forecast.h
---@return parlab.Forecast[]
function forecast.predict_with(timings, counts, tuning) end

---@param timings parlab.Timings
---@param reference parlab.Reference
---@param goals { max_p: integer, efficiency: number, deadline: number? }
---@return table<"fastest"|"efficient"|"cheapest"|"safe"|"next", integer?>
function forecast.plan(timings, reference, goals) end

---@class parlab.Projection
---@field time number
---@field low number
---@field high number
---@field suspect? "false_sharing"|"bandwidth"|"inflation"
---@field is_largest_loss boolean the suspect costs more than all that the trace found

---@param trace parlab.TraceSummary
---@param contention parlab.Contention
---@return parlab.Projection
function forecast.project(trace, contention) end

---@param inflation number
---@return boolean
function forecast.is_inflated(inflation) end
