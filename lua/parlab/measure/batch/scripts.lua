-- The shell scripts of a sweep: one for each job, and one that submits them all.
local launch = require "parlab.mpi.launch"
local process = require "parlab.base.process"
local ranks = require "parlab.measure.ranks"
local sweep = require "parlab.measure.batch.sweep"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

---@class parlab.BatchPlan
---@field directives string[] that all jobs have
---@field directory string where the jobs run; a script and Lua's paths may be relative to it
---@field setup string[]
---@field script? string that the ranks run, if it must exist before the jobs start
---@field workload parlab.RankWorkload
---@field chooses_launcher boolean the user has named none
---@field runs integer

local scripts = {}

scripts.SRUN = { "srun", "--ntasks={p}", "--cpus-per-task={threads}", "--kill-on-bad-exit" }

local LOGIN = [[
# A login shell's files define commands such as `module`. What sbatch exported comes before them.
exported=$(export -p)
[ ! -r /etc/profile ] || . /etc/profile
for profile in ~/.bash_profile ~/.bash_login ~/.profile; do
  if [ -r "$profile" ]; then . "$profile"; break; fi
done
login_path=$PATH
eval "$exported" 2>/dev/null
PATH=$PATH:$login_path]]

local CHOSEN = '"${launcher[@]}"'

local CHOOSE_LAUNCHER = [[
# srun starts one job of all the ranks only through a plugin that this MPI understands.
starts_ranks() {
  launcher=("$@")
  complaint=$(ulimit -c 0; %s 2>&1) && return
  complaints+="$*: $(tail -n 12 <<<"$complaint")"$'\n'
  return 1
}
complaints=
%s || {
  printf '%%s' "$complaints"
  launcher=(%s)
}]]

---@param word string
---@return string
function scripts.quote(word)
  return word:find("^[%w_./=:,+@%%-]+$") and word or process.quote(word)
end

---@param words string[]
---@return string
local function join(words)
  return table.concat(tables.map(words, scripts.quote), " ")
end

---The command that runs a task under a launcher.
---@param launcher parlab.Launcher
---@param count integer of ranks
---@param task parlab.RankTask
---@param start string the launcher's words, for the shell
---@return string
local function launch_line(launcher, count, task, start)
  local program, settings = launcher:program(count, task)
  local line = start .. " " .. join(program)
  return #settings > 0 and ("env %s %s"):format(join(settings), line) or line
end

---Which launcher works depends on the MPI that the job loads and on how Slurm was built, so only
---the job can find out. The site's default comes first, and is the one that fails if none works.
---@param launcher parlab.Launcher
---@param point parlab.Position
---@return string
local function choose_launcher(launcher, point)
  local count = ranks.count(point)
  local task = { size = count, n = point.n, params = point.params }
  local own = join(launcher:start(count, task))
  local mpirun = join(launcher:start(count, task, launch.mpirun(launcher.threads)))
  local candidates = { own, own .. " --mpi=pmix", own .. " --mpi=pmi2", mpirun }
  return CHOOSE_LAUNCHER:format(
    launch_line(launcher, count, task, CHOSEN),
    "starts_ranks " .. table.concat(candidates, " ||\n  starts_ranks "),
    own
  )
end

---One run of each of a job's points.
---@param plan parlab.BatchPlan
---@param points parlab.Position[]
---@return string
local function round(plan, points)
  local lines = {}
  for i, point in ipairs(points) do
    local launcher, task = plan.workload.launcher(point), plan.workload.task(point)
    local count = ranks.count(point)
    local start = plan.chooses_launcher and CHOSEN or join(launcher:start(count, task))
    tables.append(lines, {
      "  status=0",
      -- `setup` may have set -e.
      ("  %s || status=$?"):format(launch_line(launcher, count, task, start)),
      ('  echo "%s $status%s"'):format(sweep.END_OF_RUN, #points > 1 and " " .. i or ""),
    })
  end
  return table.concat(lines, "\n")
end

---@param plan parlab.BatchPlan
---@param points parlab.Position[] of one job
---@return string
function scripts.job(plan, points)
  local name, launcher = sweep.job_name(points[1]), plan.workload.launcher(points[1])
  return table.concat({
    "#!/bin/bash",
    "#SBATCH --job-name=parlab-" .. name,
    "#SBATCH --ntasks=" .. text.count(ranks.count(points[1])),
    "#SBATCH --cpus-per-task=" .. text.count(launcher.threads),
    "#SBATCH --output=" .. name .. ".out",
    "#SBATCH --open-mode=append",
    table.concat(plan.directives, "\n"),
    -- It may have been submitted by hand.
    '[ -z "$SLURM_JOB_ID" ] || echo "${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}" >>' .. name .. sweep.IDS,
    LOGIN,
    ("cd %s || exit"):format(scripts.quote(plan.directory)),
    table.concat(plan.setup, "\n"),
    plan.chooses_launcher and choose_launcher(launcher, points[1]) or "",
    ("for _ in {1..%d}; do"):format(plan.runs),
    round(plan, points),
    "done\n",
  }, "\n")
end

local SUBMIT = [[
#!/bin/sh
set -e
CDPATH= cd -- "$(dirname -- "$0")"
need() {
  [ ! -f "$2" ] || return 0
  printf 'submit.sh: %%s %%s does not exist, so no job was submitted\n' "$1" "$2" >&2
  exit 1
}
jobs="%s"
for job in $jobs; do
  need "the batch script" "$PWD/$job.sbatch"
done
%s
for job in $jobs; do
  id=$(sbatch --parsable "$@" "$job.sbatch")
  [ -n "$id" ] || continue # --test-only
  echo "$id" >>"$job%s"
  echo "Submitted batch job $id"
done
]]

---@param names string[] of the jobs
---@param script? string the path of the one that the ranks run
---@return string
function scripts.submit(names, script)
  local need_script = script and "need \"the ranks' script\" " .. scripts.quote(script) or ""
  return SUBMIT:format(table.concat(names, " "), need_script, sweep.IDS)
end

return scripts
