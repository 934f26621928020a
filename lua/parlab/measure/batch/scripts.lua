-- The shell scripts of a sweep: one for each job, and one that submits them all.
local launch = require "parlab.mpi.launch"
local ranks = require "parlab.measure.ranks"
local sweep = require "parlab.measure.batch.sweep"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

---@class parlab.BatchPlan
---@field directives string[] that all jobs have
---@field directory string where the jobs run; a script and Lua's paths may be relative to it
---@field setup string[]
---@field workload parlab.Workload
---@field launcher parlab.Launcher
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
  return word:find("^[%w_./=:,+@%%-]+$") and word or "'" .. word:gsub("'", [['\'']]) .. "'"
end

---@param words string[]
---@return string
local function join(words)
  return table.concat(tables.map(words, scripts.quote), " ")
end

---The command that runs a task under the launcher in the shell's array of that name.
---@param plan parlab.BatchPlan
---@param p integer
---@param task parlab.RankTask
---@return string
local function launch_line(plan, p, task)
  local program, settings = plan.launcher:program(p, task)
  local line = '"${launcher[@]}" ' .. join(program)
  return #settings > 0 and ("env %s %s"):format(join(settings), line) or line
end

---Which launcher works depends on the MPI that the job loads and on how Slurm was built, so only
---the job can find out. The site's default comes first, and is the one that fails if none works.
---@param plan parlab.BatchPlan
---@param point { p: integer, n: number? }
---@return string
local function set_launcher(plan, point)
  local own = join(plan.launcher:start(point.p, point.n))
  if not plan.chooses_launcher then
    return ("launcher=(%s)"):format(own)
  end
  local mpirun = join(plan.launcher:start(point.p, point.n, launch.mpirun(plan.launcher.threads)))
  local candidates = { own, own .. " --mpi=pmix", own .. " --mpi=pmi2", mpirun }
  return CHOOSE_LAUNCHER:format(
    launch_line(plan, point.p, { size = point.p, n = point.n }),
    "starts_ranks " .. table.concat(candidates, " ||\n  starts_ranks "),
    own
  )
end

---@param plan parlab.BatchPlan
---@param point { p: integer, n: number? }
---@return string
function scripts.job(plan, point)
  local name = sweep.job_name(point)
  local run = launch_line(plan, point.p, ranks.task(plan.workload, point.n))
  return table.concat({
    "#!/bin/bash",
    "#SBATCH --job-name=parlab-" .. name,
    "#SBATCH --ntasks=" .. text.count(point.p),
    "#SBATCH --cpus-per-task=" .. text.count(plan.launcher.threads),
    "#SBATCH --output=" .. name .. ".out",
    "#SBATCH --open-mode=append",
    table.concat(plan.directives, "\n"),
    -- It may have been submitted by hand.
    '[ -z "$SLURM_JOB_ID" ] || echo "${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}" >>' .. name .. sweep.IDS,
    LOGIN,
    ("cd %s || exit"):format(scripts.quote(plan.directory)),
    table.concat(plan.setup, "\n"),
    set_launcher(plan, point),
    ("for _ in {1..%d}; do"):format(plan.runs),
    "  status=0",
    ("  %s || status=$?"):format(run), -- `setup` may have set -e
    ('  echo "%s $status"'):format(sweep.END_OF_RUN),
    "done\n",
  }, "\n")
end

local SUBMIT = [[
#!/bin/sh
set -e
CDPATH= cd -- "$(dirname -- "$0")"
for job in %s; do
  id=$(sbatch --parsable "$@" "$job.sbatch")
  [ -n "$id" ] || continue # --test-only
  echo "$id" >>"$job%s"
  echo "Submitted batch job $id"
done
]]

---@param names string[] of the jobs
---@return string
function scripts.submit(names)
  return SUBMIT:format(join(names), sweep.IDS)
end

return scripts
