---@meta

---@class parlab.core.machine
local machine = {}

---@return parlab.MachineData
function machine.describe() end

---Monotonic seconds from an arbitrary origin.
---```lua
---local start = pl.clock()
---pl.kernels.queens(8)
---print(pl.clock() - start)
---```
---@return number
function machine.clock() end

---Processor seconds used by all the threads of this process, and by the children it waited for.
---@return number
function machine.cpu_clock() end

---A number that Ctrl-C changes.
---@return integer
function machine.interrupt_state() end

---@param file any
---@return boolean
function machine.is_terminal(file) end

---Whether a block of this size fits in the memory that is left.
---@param bytes number
---@param what string for the message
---@return true? fits
---@return string? message
function machine.admit(bytes, what) end
