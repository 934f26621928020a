-- pl.batch.write: the sbatch scripts of a sweep. Each runs the command that pl.measure would.
local check_list = require "parlab.base.check_list"
local process = require "parlab.base.process"
local core = require "parlab.core"
local counts = require "parlab.base.counts"
local files = require "parlab.base.files"
local ranks = require "parlab.measure.ranks"
local record = require "parlab.study.record"
local scripts = require "parlab.measure.batch.scripts"
local sweep = require "parlab.measure.batch.sweep"
local text = require "parlab.base.text"
local sweep_points = require "parlab.measure.points"

local check = core.check

---A kernel also takes `dtype`, `partition` and its own options, as in pl.measure.
---@class parlab.BatchOptions
---@field folder string a new one, on a file system that the nodes share
---@field kernel? string one of this and `script`
---@field script? string
---@field p integer|integer[]|string ranks
---@field n? number|number[]|string|fun(p: integer): number
---@field scaling? "strong"|"weak"
---@field name? string
---@field runs? integer in each job; default: 5
---@field threads? integer in each rank; default: 1
---@field slurm? table<string, string|number|boolean> sbatch's options, such as time = "0:10:00"
---@field setup? string[] lines for the shell before the runs, such as "module load openmpi"
---@field launcher? string[] default: srun, with the --mpi that suits; or else mpirun
---@field interpreter? string[] default: lua5.4
---@field env? table<string, string|number|false> variables to set

---The files of a sweep.
---@class parlab.Batch
---@field folder string
---@field scripts string[] one for each point
---@field submit string the script that submits them all

local metatable = { __name = "parlab.batch" }

---@param self parlab.Batch
---@return string
function metatable.__tostring(self)
  local jobs = text.plural(#self.scripts, "job")
  local submit = scripts.quote(self.submit)
  return text.printable(("Wrote %s. To submit them: sh %s"):format(jobs, submit))
end

local OPTIONS = { "folder", "p", "n", "scaling", "name", "runs", "slurm", "setup" }
for _, name in ipairs(ranks.OPTIONS) do
  OPTIONS[#OPTIONS + 1] = name ~= "timeout" and name or nil
end

local OURS = { ntasks = "p", ["cpus-per-task"] = "threads", chdir = "folder", output = "folder" }

---sbatch reads quotes and backslashes in its own way, so text with them is refused.
---@param fn string
---@param name string
---@param key string
---@param value any
---@return string
local function directive(fn, name, key, value)
  if value == true then
    return "#SBATCH --" .. key
  end
  value = type(value) == "number" and text.count(value) or check.string(fn, name, value)
  if value:find("[%c\"'\\]") then
    check.expected(fn, name, value, "one line without quotes and backslashes")
  end
  return ("#SBATCH --%s=%s"):format(key, value:find("[ #]") and '"' .. value .. '"' or value)
end

---@param fn string
---@param given any
---@return string[]
local function users_directives(fn, given)
  if type(given) ~= "table" then
    check.expected(fn, "slurm", given, "a table of sbatch's options")
  end
  local lines = {}
  for name, value in pairs(given) do
    local key = type(name) == "string" and name:find("^%l[%l%d_-]*$") and name:gsub("_", "-")
      or check.expected(fn, "each key of slurm", name, "the long name of an option of sbatch")
    if OURS[key] then
      check.fail(fn, ("slurm.%s follows from the option %s"):format(name, OURS[key]))
    end
    lines[#lines + 1] = value and directive(fn, "slurm." .. name, key, value) or nil
  end
  table.sort(lines)
  return lines
end

---@param arguments string[]
---@return string? output
---@return string? message
local function run(arguments)
  local outcome, message = core.process.run(arguments, {}, { capture = true })
  if not outcome or process.failure_of(outcome) then
    return nil, message or outcome and text.printable(outcome.errors:match("[^\n]*"))
  end
  return (outcome.output:gsub("\n$", ""))
end

---sweep.json is written last, so that a folder that has it is whole.
---@param folder string
---@param plan parlab.BatchPlan
---@param planned parlab.BatchSweep
---@return parlab.Batch?
---@return string? message
local function write_files(folder, plan, planned)
  local batch = { folder = folder, scripts = {}, submit = folder .. "/submit.sh" }
  local names = {}
  local written, message = run { "mkdir", "-p", "--", folder } ---@type any, string?
  for i, point in ipairs(planned.points) do
    names[i] = sweep.job_name(point)
    batch.scripts[i] = ("%s/%s.sbatch"):format(folder, names[i])
    if written then
      written, message = core.text.write_file(batch.scripts[i], scripts.job(plan, point))
    end
  end
  if written then
    written, message = core.text.write_file(batch.submit, scripts.submit(names))
  end
  if written then
    written, message = sweep.write(folder, planned)
  end
  return written and setmetatable(batch, metatable), message
end

---@param fn string
---@param options any
---@return parlab.Batch?
---@return string? message
return function(fn, options)
  options = check.options(fn, options, OPTIONS)
  local folder = check.string(fn, "folder", options.folder)
  local workload, launcher = ranks.workload(fn, options, scripts.SRUN)
  local scaling = sweep_points.scaling(fn, options)
  local ps = counts.list(fn, "p", options.p, record.check_p)
  local planned = {
    name = check.string(fn, "name", options.name or workload.name),
    scaling = scaling,
    workload = workload.description,
    runs = check.number(fn, "runs", options.runs or 5, "count"),
    points = {},
  }
  local sizes = options.n or workload.default_n
  for i, point in ipairs(sweep_points.plan(fn, ps, sizes, scaling == "weak", workload)) do
    planned.points[i] = { p = point.p, n = point.n }
  end
  local here, message = run { "pwd" }
  if not here then
    return nil, message
  end
  local absolute = folder:find("^/") and folder or here .. "/" .. folder
  local plan = {
    directives = users_directives(fn, options.slurm or {}),
    directory = here,
    setup = check_list(fn, "setup", options.setup or {}, check.string),
    workload = workload,
    launcher = launcher,
    chooses_launcher = options.launcher == nil,
    runs = planned.runs,
  }
  table.insert(plan.directives, 1, directive(fn, "the folder's path", "chdir", absolute))

  if files.read(folder .. "/" .. sweep.FILE) then
    return nil, text.printable(folder) .. " holds a sweep already, whose results would be mixed in"
  end
  return write_files(folder, plan, planned)
end
