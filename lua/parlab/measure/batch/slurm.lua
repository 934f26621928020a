-- What has become of a sweep's jobs. One that was cancelled in the queue, or killed, cannot say so
-- itself, so Slurm is asked. Where there is no Slurm, its line in a job's output is all there is.
local core = require "parlab.core"
local process = require "parlab.base.process"
local tables = require "parlab.base.tables"

---@class parlab.Submission
---@field id string
---@field cluster string empty for the local one

---By a job's ID. It has no entry where Slurm did not answer.
---@alias parlab.SlurmStates table<string, string>

local slurm = {}

local SECONDS_TO_ANSWER = 20

-- Slurm forgets a job some minutes after its end.
local FORGOTTEN = "FORGOTTEN"

-- In any other state, a job may still run.
local ENDINGS = {
  BOOT_FAIL = "lost a node",
  CANCELLED = "was cancelled",
  COMPLETED = "ended early",
  DEADLINE = "missed its deadline",
  FAILED = "failed",
  NODE_FAIL = "lost a node",
  OUT_OF_MEMORY = "ran out of memory",
  PREEMPTED = "was preempted",
  TIMEOUT = "reached its time limit",
  [FORGOTTEN] = "ended early",
}

local CAUSES = { [""] = "CANCELLED", ["TIME LIMIT"] = "TIMEOUT" }

-- These would hide jobs from the answer.
local FILTERS = { "ACCOUNT", "LICENSES", "NAMES", "PARTITION", "QOS", "USERS" }

---@param lines string each is what `sbatch --parsable` prints
---@return parlab.Submission[] in order, and each once
function slurm.submissions(lines)
  local submissions, seen = {}, {}
  for line in lines:gmatch("[^\r\n]+") do
    local id, cluster = line:match("^(%d+);?([%w_.-]*)$")
    if id and not seen[id] then
      seen[id] = true
      table.insert(submissions, { id = id, cluster = cluster })
    end
  end
  return submissions
end

---@param cluster string
---@param ids string[]
---@return string? listing
local function squeue(cluster, ids)
  local words = { "env" }
  for _, filter in ipairs(FILTERS) do
    table.insert(words, "--unset=SQUEUE_" .. filter)
  end
  -- Asked for a single job, squeue fails if it has forgotten it. So the first is named twice.
  local jobs = ("--jobs=%s,%s"):format(ids[1], table.concat(ids, ","))
  tables.append(words, { "squeue", "--noheader", "--all", "--states=all", "--format=%F %T", jobs })
  if cluster ~= "" then
    table.insert(words, "--clusters=" .. cluster)
  end
  local outcome = core.process.run(words, {}, { capture = true, timeout = SECONDS_TO_ANSWER })
  if not outcome or process.failure_of(outcome, SECONDS_TO_ANSWER) then
    return nil
  end
  return outcome.output
end

---@param submissions parlab.Submission[]
---@return parlab.SlurmStates
function slurm.states(submissions)
  local ids_on, states = {}, {}
  for _, submission in ipairs(submissions) do
    ids_on[submission.cluster] = ids_on[submission.cluster] or {}
    table.insert(ids_on[submission.cluster], submission.id)
  end
  for cluster, ids in pairs(ids_on) do
    local listing = squeue(cluster, ids)
    if listing then
      for _, id in ipairs(ids) do
        states[id] = FORGOTTEN
      end
      for id, state in listing:gmatch("(%d+) ([%u_]+)") do
        if ENDINGS[states[id]] then -- an array goes on while any of its tasks does
          states[id] = state
        end
      end
    end
  end
  return states
end

---Slurm logs "*** JOB 7 ON node CANCELLED AT time DUE TO TIME LIMIT ***" to the job's output.
---@param output string
---@return parlab.SlurmStates states
---@return string? last the state in the last such line
local function logged_states(output)
  local states, last = {}, nil
  for id, rest in output:gmatch("%*%*%* JOB (%d+) ON %S+ CANCELLED AT ([^\n*]*)") do
    last = CAUSES[rest:match("DUE TO (.*%S)") or ""] -- after other causes it may be requeued
    states[id] = last
  end
  return states, last
end

---How a job has ended, in words that follow its name; nil if it may still run.
---@param submissions parlab.Submission[]
---@param states parlab.SlurmStates
---@param output string
---@return string?
function slurm.fate(submissions, states, output)
  local logged, last = logged_states(output)
  local fate = ENDINGS[last]
  for i, submission in ipairs(submissions) do
    local state = states[submission.id]
    if state == nil or state == FORGOTTEN then
      state = logged[submission.id] or state
    end
    fate = ENDINGS[state]
    if not fate and (state ~= nil or i == #submissions) then
      return nil
    end
  end
  return fate
end

return slurm
