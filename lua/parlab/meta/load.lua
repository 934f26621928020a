---@meta

---@class parlab.Waits
---@field ran number seconds on a processor
---@field waited number seconds in the queue for one
---@field turns number

---Counters in seconds, which only mean something against an earlier reading.
---@class parlab.LoadReading
---@field time number
---@field own number the CPU time of this process and its children
---@field processors integer
---@field busy number
---@field idle number
---@field stolen number
---@field pressure? number

---@class parlab.RunWaits: parlab.Waits
---@field p integer
---@field time number
---@field elapsed number of all that ran, of which `time` may be a part
---@field cpu number

---@class parlab.Disturbance
---@field waited number
---@field others number
---@field stolen number
---@field by? "processes"|"hypervisor"

---@class parlab.core.load
local load = {}

---@return userdata log
function load.new_log() end

---The waits of this process's threads so far.
---@param log userdata
---@return parlab.Waits
function load.own_waits(log) end

---@param confine? integer only of so many of the processors
---@return parlab.LoadReading? reading nil where Linux does not tell
function load.read(confine) end

---How many processors other processes kept busy between two readings.
---@param before parlab.LoadReading
---@param after parlab.LoadReading
---@return number
function load.others(before, after) end

---Judges a run that lies between two readings.
---@param before parlab.LoadReading
---@param after parlab.LoadReading
---@param run parlab.RunWaits
---@param others? number a load to suppose, in place of the measured one
---@return parlab.Disturbance
function load.judge(before, after, run, others) end

---@param seconds number
function load.pause(seconds) end

---@class parlab.core.signals
local signals = {}

---Until the result is closed, SIGTERM and SIGHUP interrupt Lua as Ctrl-C does.
---@return any
function signals.interrupt_on_ending() end
