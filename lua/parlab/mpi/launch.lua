-- Starting a job of ranks from outside, and reading its report. It loads without MPI.
local process = require "parlab.base.process"
local core = require "parlab.core"
local text = require "parlab.base.text"

local check = core.check

---@class parlab.LaunchOptions
---@field launcher? string[] starts {p} ranks; default: PARLAB_LAUNCHER, or mpirun
---@field interpreter? string[] runs Lua on each rank; default: lua5.4
---@field env? table<string, string|number|false> variables to set
---@field timeout? number seconds for one launch

---What each rank is to do; lua/parlab/mpi/trial.lua does it.
---@class parlab.RankTask
---@field kernel? string one of this, `script`, `pingpong` and `size`
---@field script? string
---@field pingpong? boolean
---@field size? integer only start, and fail unless the job has so many ranks
---@field n? number
---@field threads? integer
---@field dtype? parlab.Dtype
---@field partition? string

local launch = {}

launch.OPTIONS = { "launcher", "interpreter", "env", "timeout" }

-- Rank 0 writes its report after this mark and version, as numbers on one line. A batch job's is
-- read much later, perhaps by another release.
local MARK, VERSION = "parlab-report: v", 1

launch.MARK = MARK .. VERSION

---The number of ranks, and then what lua/parlab/mpi/trial.lua has measured.
---@alias parlab.RankReport { version: number, waits: parlab.Waits?, [integer]: number }

---mpirun binds a rank to one core, where its threads would take turns.
---@param threads integer
---@return string[]
function launch.mpirun(threads)
  return threads > 1 and { "mpirun", "-n", "{p}", "--bind-to", "none" } or { "mpirun", "-n", "{p}" }
end

---@param threads integer
---@return string[]
local function default_launcher(threads)
  local words = text.words(os and os.getenv("PARLAB_LAUNCHER") or "")
  return #words > 0 and words or launch.mpirun(threads)
end

---@param task parlab.RankTask
---@return string
local function to_source(task)
  local fields = {}
  for name, value in pairs(task) do
    local written = type(value) == "number" and text.count(value) or ("%q"):format(value)
    fields[#fields + 1] = name .. " = " .. written
  end
  table.sort(fields)
  -- The ranks find parlab where this process does, however it was installed.
  return ("package.path, package.cpath = %q, %q require('parlab.mpi.trial') { %s }"):format(
    package.path,
    package.cpath,
    table.concat(fields, ", ")
  )
end

---@class parlab.Launcher
---@field words string[]
---@field interpreter string[]
---@field variables table<string, string>
---@field threads integer
---@field timeout? number
local Launcher = {}

---@param fn string
---@param options parlab.LaunchOptions
---@param threads integer
---@param default? string[] the launcher's words
---@return parlab.Launcher
function launch.launcher(fn, options, threads, default)
  local words = options.launcher or default or default_launcher(threads)
  local interpreter = options.interpreter or { "lua5.4" }
  return setmetatable({
    words = process.check_words(fn, "launcher", words, false),
    interpreter = process.check_words(fn, "interpreter", interpreter, false),
    variables = process.check_variables(fn, options.env, {}),
    threads = threads,
    timeout = options.timeout ~= nil
        and check.number(fn, "timeout", options.timeout, "positive_or_huge")
      or nil,
  }, { __index = Launcher })
end

---@param word string
---@param p integer
---@param n? number
---@return string
function Launcher:fill(word, p, n)
  local values = { ["{p}"] = text.count(p), ["{threads}"] = text.count(self.threads) }
  values["{n}"] = n and text.count(n)
  return (word:gsub("%$?{%a+}", values))
end

---The words that start p ranks.
---@param p integer
---@param n? number
---@param words? string[] in place of the launcher's own
---@return string[]
function Launcher:start(p, n, words)
  local filled = {}
  for i, word in ipairs(words or self.words) do
    filled[i] = self:fill(word, p, n)
  end
  return filled
end

---What each of them runs.
---@param p integer
---@param task parlab.RankTask
---@return string[] arguments
---@return string[] settings NAME=VALUE, for the launcher
function Launcher:program(p, task)
  local arguments, settings = { table.unpack(self.interpreter) }, {}
  table.move({ "-e", to_source(task) }, 1, 2, #arguments + 1, arguments)
  for name, value in pairs(self.variables) do
    settings[#settings + 1] = name .. "=" .. self:fill(value, p, task.n)
  end
  table.sort(settings)
  return arguments, settings
end

---The numbers of each report in a job's output. A launcher may put a label before each line, and a
---line that was cut short has no full stop.
---@param output string
---@return parlab.RankReport[]
local function reports_in(output)
  local reports = {}
  for version, line in output:gmatch(MARK:gsub("%p", "%%%0") .. "(%d+) ([^\n]*) %.\r?\n") do
    local numbers = { version = tonumber(version) }
    for _, word in ipairs(text.words(line)) do
      numbers[#numbers + 1] = core.text.in_c_locale(tonumber, word) or -1 -- which no report has
    end
    reports[#reports + 1] = numbers
  end
  return reports
end

---A launcher of another MPI than parlab's starts p jobs of one rank, and does not complain.
---@param report parlab.RankReport
---@param p integer
---@return string?
local function problem_with(report, p)
  if report.version ~= VERSION then
    local template =
      "the ranks' report has version %s, and this parlab reads version %d: upgrade parlab"
    return template:format(report.version, VERSION)
  end
  local template = "the launcher started a job of size %s, not %d: is it of parlab's MPI?"
  return report[1] ~= p and template:format(report[1], p) or nil
end

---@param output string of one launch that has succeeded
---@param p integer
---@return parlab.RankReport?
---@return string? problem
function launch.last_report(output, p)
  local report = table.remove(reports_in(output))
  local problem = not report and "the ranks ended without reporting their time"
    or problem_with(report, p)
  return not problem and report or nil, problem
end

---The launcher's own complaints, such as mpirun's refusal to run as root, are passed on.
---@param p integer
---@param task parlab.RankTask
---@return parlab.RankReport? report
---@return string? message
---@return parlab.Severity?
function Launcher:run(p, task)
  local arguments, program, settings = self:start(p, task.n), self:program(p, task)
  table.move(program, 1, #program, #arguments + 1, arguments)
  local how = { timeout = self.timeout, capture = true, whole_tree = true }
  local outcome, message = core.process.run(arguments, settings, how)
  if not outcome then
    return nil, message, "fatal"
  end
  outcome.abandoned = nil -- the ranks time themselves
  local failure = process.failure_of(outcome, self.timeout)
  if failure then
    return nil, failure, outcome.timed_out and "point" or "run"
  end
  local report, problem = launch.last_report(outcome.output, p)
  if report then
    report.waits = outcome.waits
  end
  return report, problem, "point"
end

---@param fn string
---@param options any
---@return parlab.Link?
---@return string? message
function launch.calibrate(fn, options)
  local launcher = launch.launcher(fn, check.options(fn, options, launch.OPTIONS), 1)
  local report, message = launcher:run(2, { pingpong = true })
  if not report then
    return nil, message
  end
  local timed = { bytes = {}, time = {} }
  for i = 1, #report // 2 do
    timed.bytes[i], timed.time[i] = report[2 * i], report[2 * i + 1]
  end
  -- A busy machine can give times that fit no link, and that is no mistake of the caller's.
  local fits, link = pcall(require("parlab.network.link").fit, fn, timed)
  return fits and link or nil, not fits and tostring(link) or nil
end

return launch
