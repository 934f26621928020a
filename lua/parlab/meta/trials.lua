---@meta

---@class parlab.KernelDescription
---@field name string
---@field inputs string[]
---@field options string[]
---@field variants string[]
---@field dtype parlab.Dtype the default
---@field in_place boolean it changes its input
---@field rank integer of its inputs
---@field work_exponent integer the work grows with this power of n
---@field default_n? integer

---@class parlab.KernelRun: parlab.Run
---@field out? parlab.Array
---@field workspace userdata
---@field kernel? number on a device, its seconds there; likewise the other fields of its profile

---@class parlab.core.trials
---@field kernels parlab.KernelDescription[]
local trials = {}

---Makes random elements a typical input.
---@param index integer in `kernels`
---@param input parlab.Array
function trials.shape(index, input) end

---Times a kernel, and gives the mean of its repeats.
---@param index integer in `kernels`
---@param how { repeats: integer?, limit: number?, verify: boolean?, fresh: boolean? }
---@param ... any the kernel's arguments
---@return parlab.KernelRun?
---@return string? message
function trials.run(index, how, ...) end

---Starts to add up the workers' times of whatever runs in parallel.
---@param p integer
function trials.record(p) end

---Ends that, and adds them to the run.
---@param run parlab.Run
---@return parlab.Run
function trials.add_recording(run) end

---@class parlab.ProcessOutcome
---@field time number
---@field cpu number
---@field memory integer
---@field exit_code integer
---@field signal? string the name of the signal that ended it
---@field status integer as a shell gives it: the exit code, or 128 and the number of the signal
---@field timed_out boolean
---@field unobserved boolean this process was suspended when it ended, or while it wrote
---@field abandoned? string the name of a process that it left asleep in the background
---@field waits? parlab.Waits with `whole_tree`
---@field copies? integer likewise, of one program that worked at once with several threads each
---@field traffic? number with `cache`, the bytes from memory for each second on a processor
---@field output string its end, if captured
---@field errors string its end

---@class parlab.ProcessOptions
---@field confine? integer
---@field timeout? number
---@field capture? boolean
---@field whole_tree? boolean
---@field cache? number sample the memory traffic, taking the caches to hold so many bytes
---@field streamers? integer threads that stream through memory meanwhile

---@class parlab.core.process
local process = {}

---@param arguments string[]
---@param settings string[] NAME=VALUE, on top of this process's environment
---@param how? parlab.ProcessOptions
---@return parlab.ProcessOutcome?
---@return string? message why it could not be started
function process.run(arguments, settings, how) end
