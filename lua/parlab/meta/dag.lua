---@meta
-- Task graphs in C. Tasks and workers are numbers from 1, and `fn` is the function to blame.

---@class parlab.core.graph
---@field most_cost number of a task or an edge
local graph = {}

---@param fn string
---@param costs (number|number[]|false)[]
---@param processors integer the length of the lists among the costs; 0 if there is none
---@param from integer[]
---@param to integer[]
---@param communication? table<integer, number>
---@param ... table none, or else the tasks' cores, pools and memory, and the pools' depths
---@return userdata? compiled
---@return integer[]? cycle
function graph.build(fn, costs, processors, from, to, communication, ...) end

---@class parlab.RawAnalysis
---@field edges integer
---@field work number
---@field span number
---@field earliest number[]
---@field slack number[]
---@field gain number[]
---@field level integer[]
---@field level_sizes integer[]
---@field critical_path integer[]
---@field time number[]
---@field running integer[]

---@param fn string
---@param compiled userdata
---@return parlab.RawAnalysis
function graph.analyze(fn, compiled) end

---@param fn string
---@param compiled userdata
---@return number
function graph.span(fn, compiled) end

---@param fn string
---@param compiled userdata
---@return integer[]
function graph.wavefront(fn, compiled) end

---@class parlab.core.accesses
local accesses = {}

---@type parlab.Checker
function accesses.check(fn, name, value) end

---@param fn string
---@param tasks integer
---@param reads table<integer, parlab.TaskData[]>
---@param writes table<integer, parlab.TaskData[]>
---@return integer[] from
---@return integer[] to rising
function accesses.edges(fn, tasks, reads, writes) end

---@class parlab.TaskTimes
---@field worker integer[]
---@field helpers? table<integer, integer[]> the other workers of the tasks that need several
---@field start number[]
---@field finish number[]

---@class parlab.RawSchedule: parlab.TaskTimes
---@field p integer which `problem.solve` in parlab.dag.problem adds
---@field makespan number
---@field lower number
---@field optimal boolean
---@field origin string

---@class parlab.core.schedule
---@field algorithms string[]
local schedule = {}

---@param fn string
---@param compiled userdata
---@param problem parlab.ScheduleOptions with p and seed
---@return table bounds classic, lower and upper
function schedule.bounds(fn, compiled, problem) end

---@param fn string
---@param compiled userdata
---@param problem parlab.ScheduleOptions
---@return parlab.RawSchedule
function schedule.solve(fn, compiled, problem) end

---@param fn string
---@param compiled userdata
---@param problem parlab.ScheduleOptions
---@param keys? number[]
---@return parlab.TaskTimes|{ makespan: number }
function schedule.in_order(fn, compiled, problem, keys) end

---@param fn string
---@param compiled userdata
---@param problem parlab.ScheduleOptions whose p is the most to try
---@return table saturation p, makespan, optimal and proved
function schedule.saturate(fn, compiled, problem) end

---@class parlab.RawRun
---@field makespan number
---@field packed userdata its times
---@field failed integer[]
---@field skipped integer[]

---@class parlab.core.execution
local execution = {}

---@param fn string
---@param number integer of its description
---@param ... any the kernel's arguments
---@return userdata action
function execution.kernel(fn, number, ...) end

---@param fn string
---@param arguments string[]
---@param settings string[]
---@param how { timeout: number?, capture: boolean? }
---@return userdata action
function execution.command(fn, arguments, settings, how) end

---A kernel's result or a command's outcome, once the action has run.
---@param action userdata
---@return any
---@return string? message
function execution.result(action) end

---@param fn string
---@param compiled userdata
---@param p integer
---@param scale number
---@param actions table<integer, userdata>
---@param names parlab.TaskName[]
---@param functions table<integer, any> each gives way to its result, or to why it failed
---@param scratch boolean
---@param memory? number
---@return parlab.RawRun? run
---@return string? message
function execution.run(fn, compiled, p, scale, actions, names, functions, scratch, memory) end

---@return userdata action for a task whose function is given to `run`
function execution.lua() end

---@return userdata action
function execution.nothing() end

---@param fn string
---@param checker lightuserdata from the OpenCL back end
---@param kernel parlab.DeviceKernel
---@param call parlab.Launch
---@return userdata action
function execution.launch(fn, checker, kernel, call) end

---@param fn string
---@param compiled userdata
---@param packed userdata
---@return parlab.TaskTimes
function execution.unpack(fn, compiled, packed) end

---The makespan of such a run if each task takes its cost.
---@param fn string
---@param compiled userdata
---@param p integer
---@param memory? number
---@return number
function execution.predict(fn, compiled, p, memory) end
