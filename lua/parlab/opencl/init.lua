-- pl.opencl. Nothing of OpenCL is loaded before one of these is called.

---A list of devices, which prints by platform.
---@class parlab.Devices
---@field [integer] parlab.Device

---OpenCL devices: GPUs, and CPUs through PoCL. `pl.kernels` and `pl.measure` run on one with
---`backend = "opencl"`.
local opencl = {}

---Every OpenCL device with its limits, platform by platform. Where there is none, the list is empty
---and the message says what to install.
---```lua
---print(pl.opencl.devices())
---```
---@return parlab.Devices devices
---@return string? message
function opencl.devices()
  return require("parlab.opencl.device").list()
end

---One device: by its index, its type ("gpu", "accelerator" or "cpu"), or a part of its name, its
---vendor's or its platform's. The default is the best GPU, or else a CPU device.
---```lua
---local device = assert(pl.opencl.device())
---print(device.name, device.units, device.max_group)
---```
---@param choice? parlab.DeviceChoice
---@return parlab.Device? device
---@return string? message
function opencl.device(choice)
  return require("parlab.opencl.device").find("pl.opencl.device", choice)
end

return opencl
