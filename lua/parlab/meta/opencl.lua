---@meta parlab.opencl_core

---An array in a device's memory. It is released by `close`, at the end of a `<close>` variable's
---scope, or by the collector.
---@class parlab.DeviceArray
---@field shape integer|integer[]
---@field dtype parlab.Dtype
---@field device parlab.Device
---@field shared boolean it is a host array's own memory
---@operator len: integer
local DeviceArray = {}

---@class parlab.TransferOptions
---@field first? integer the first element; default: 1
---@field last? integer default: the last
---@field queue? integer from 1 (default) to 8
---@field after? parlab.Event|parlab.Event[]

---Waits for the device, and copies the elements to the host.
---```lua
---local there <close> = pl.opencl.device():upload(pl.array({ 1, 2 }, "i32"))
---print(there:download()) --> i32 vector of 2 {1, 2}
---```
---@param array? parlab.Array of its shape and type; default: a new one, or the one that it shares
---@return parlab.Array? array
---@return string? message
function DeviceArray:download(array) end

---Waits for the device, and copies a host array's elements into this one.
---```lua
---local there <close> = pl.opencl.device():zeros(2, "i32")
---print(pl.kernels.sum(there:upload(pl.array({ 1, 2 }, "i32")))) --> 3
---```
---@param array? parlab.Array of its shape and type; default: the one that it shares
---@return parlab.DeviceArray? self
---@return string? message
function DeviceArray:upload(array) end

---Starts to copy elements from a host array to the same places here. Leave the host's unchanged
---until the event is done.
---```lua
---local there <close> = pl.opencl.device():zeros(3, "i32")
---there:start_upload(pl.array({ 7, 8, 9 }, "i32"), { first = 2, queue = 2 }):wait()
---print(there:download()) --> i32 vector of 3 {0, 8, 9}
---```
---@param array parlab.Array
---@param options? parlab.TransferOptions
---@return parlab.Event? event
---@return string? message
function DeviceArray:start_upload(array, options) end

---Starts to copy elements to the same places in a host array.
---```lua
---local there <close> = pl.opencl.device():upload(pl.array({ 7, 8, 9 }, "i32"))
---local here = pl.zeros(3, "i32")
---there:start_download(here, { last = 2 }):wait()
---print(here) --> i32 vector of 3 {7, 8, 0}
---```
---@param array parlab.Array
---@param options? parlab.TransferOptions
---@return parlab.Event? event
---@return string? message
function DeviceArray:start_download(array, options) end

---Releases the memory. Commands that have been started still finish.
---```lua
---local there = pl.opencl.device():zeros(3, "f32")
---there:close()
---print(there) --> f32 vector of 3, closed
---```
function DeviceArray:close() end

---A launch or a transfer that has been started.
---@class parlab.Event
local Event = {}

---In seconds.
---@class parlab.EventTimes
---@field queueing number from being started until it ran
---@field time number that it ran
---@field start number on the device's clock
---@field finish number

---Waits until the command has ended, and gives its times as the device recorded them.
---```lua
---local there <close> = pl.opencl.device():zeros(1000, "f32")
---local event = there:start_upload(pl.random(1000, "f32"))
---print(event:wait().time)
---```
---@return parlab.EventTimes? times
---@return string? message
function Event:wait() end

---Whether the command has ended. It does not wait.
---```lua
---local there <close> = pl.opencl.device():zeros(1000, "f32")
---local event = there:start_upload(pl.random(1000, "f32"))
---event:wait()
---print(event:done()) --> true
---```
---@return boolean? done
---@return string? message
function Event:done() end

---What lua/parlab/opencl calls. Each function that can fail also returns a message.
---@class parlab.opencl_core
---@field kernels { name: string, variants: { name: string, candidates: integer }[] }[]
---@field probe_source string
---@field driver lightuserdata runs the calls of pl.kernels (see csrc/lua/call.h)
---@field task_driver lightuserdata runs a launch as a graph's task
---@field devices fun(): table[]?, string?
---@field choose fun(fn: string, wish: any): parlab.Device?, string? after `devices`
---@field partition fun(device: parlab.Device, units: integer): table?, string?
---@field finish fun(device: parlab.Device): true?, string?
---@field usage fun(device: parlab.Device): table
---@field zeros fun(shape: any, dtype: any, device: parlab.Device): parlab.DeviceArray?, string?
---@field pinned fun(shape: any, dtype: any, device: parlab.Device): parlab.Array?, string?
---@field copy fun(device: parlab.Device, array: parlab.Array): parlab.DeviceArray?, string?
---@field share fun(device: parlab.Device, array: parlab.Array): parlab.DeviceArray?, string?
---@field build fun(device: parlab.Device, source: any, flags: string, name: any): table?, string?
---@field set_layout fun(kernel: table, parameter: integer, bytes: integer, dtypes: table)
---@field launch fun(fn: string, kernel: parlab.DeviceKernel, call: any): parlab.Event?, string?
---@field find_clash fun(array: parlab.Array, copies: parlab.Array[]): integer?
---@field merge fun(array: parlab.Array, copies: parlab.Array[])
local backend = {}

return backend
