---@meta

---@class parlab.KernelOption
---@field name string
---@field type "flag"|"choice"|"integer"|"number"|"fraction"|"partition"|"object"
---@field help string
---@field choices? string[]
---@field check parlab.Checker the one that a call uses; an object is left to the back end

---@class parlab.KernelDescription
---@field number integer|userdata for one from pl.kernel, its handle
---@field name string
---@field inputs string[]
---@field options table<parlab.Backend, parlab.KernelOption[]> for the back ends that have it
---@field variants string[] on threads
---@field dtype parlab.Dtype the default
---@field in_place boolean it changes its input
---@field shortens_result boolean its result's length is known only once it has run
---@field takes_out boolean
---@field has_residual boolean as a second result
---@field rank integer of its inputs
---@field work_exponent integer the work grows with this power of n
---@field default_n? integer
---@field definition? parlab.KernelDefinition of one from pl.kernel
---@field args? string of a host's parlab_kernel
---@field parameters? parlab.Parameter[] of either, as are the next three
---@field sizes? string[]
---@field has_arrays? boolean
---@field source_hash? string in a study, of all that decides what it does

---@class parlab.KernelRun: parlab.Run
---@field out? parlab.Array
---@field workspace? userdata
---@field [string] any on a device, the fields of its profile

---What lua/parlab/kernel calls. A `number` is that of a kernel's description.
---@class parlab.core.trials
---@field describe fun(number: any): parlab.KernelDescription?
---@field input fun(shape: any, dtype: any, seed: integer, fn: string, number: any): any
---@field verify fun(fn: string, number: any, result: any, ...: any): true?, string?
---@field run fun(fn: string, number: any, how: table, ...: any): parlab.KernelRun?, string?
---@field load_opencl fun(): parlab.opencl_core?, string?
local trials = {}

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
