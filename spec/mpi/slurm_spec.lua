-- pl.batch on a real Slurm.
local mpi = require "spec.mpi.support"
local pl = require "parlab"
local sandbox = require "spec.mpi.sandbox"
local support = require "spec.support"

local can_start_slurm = sandbox.is_root()
  and support.shell("command -v slurmctld && command -v slurmd && unshare --net true").code == 0

local it = (os.getenv("CI") or mpi.is_expected and can_start_slurm) and it or pending

local HELPERS = [[
  local function sh(command)
    local pipe = assert(io.popen(command))
    local output = pipe:read("a")
    assert(pipe:close(), command)
    return output
  end
  local function await(condition) sh(("until %s; do sleep 0.2; done"):format(condition)) end
  local function await_idle_queue() await '[ -z "$(squeue --noheader)" ]' end
  ]]

--- Runs Lua code in the folder, as a user of a Slurm that ends with it.
local function on_slurm(dir, code)
  local state <close> = support.folder()
  dir("user.lua", "local pl = require 'parlab'\n" .. HELPERS .. code)
  local user = support.quote(mpi.prefix(dir) .. support.LUA .. " user.lua")
  local run = support.shell(("spec/mpi/with-slurm %s sh -c %s"):format(state.path, user))
  assert.equal(0, run.code, run.err)
  return run
end

describe("a sweep on Slurm #unsanitized #timed", function()
  it("runs as the manual has it, with the exported PATH and the login shell's commands", function()
    local dir <close> = support.folder()
    local manual = support.read("docs/clusters.md"):match("```lua\n(print%(pl.batch.write.-)```")
    local small, changes = manual:gsub(
      'n = 32768(.-)p = "16%-1024x4"',
      'n = 64%1p = { 1, 2 }, runs = 2, interpreter = { "exported-lua" }'
    )
    assert.equal(1, changes)
    dir(".profile", 'PATH=/usr/bin:/bin\nmodule() { echo "$@" >>"$HOME/modules"; }')
    on_slurm(dir, small .. [[
      sh 'mkdir bin && ln -s "$(command -v $LUA)" bin/exported-lua'
      sh "PATH=$PWD/bin:$PATH sh sweep/submit.sh --account=mine"
      await_idle_queue()]])
    local study = assert(pl.batch.collect(dir "sweep"))
    for p = 1, 2 do
      local point = study.points[p]
      assert.is_nil(point.failure)
      assert.same({ p, 2, p }, { point.p, #point.samples, #point.busy[1] })
    end
    assert.equal(1, #study.notes)
    assert.equal("load openmpi\nload openmpi\n", support.read(dir "modules"))
  end)

  it("tells jobs that have ended early from those that may still run #open_mpi", function()
    local dir <close> = support.folder()
    on_slurm(
      dir,
      [[-- The first run of each job is a real one, and the second stalls.
      local stall = 'if [ -e ran{n} ]; then touch stalls{n}; sleep 100; fi; touch ran{n}; exec "$@"'
      assert(pl.batch.write { folder = "sweep", kernel = "sum", p = 1, n = "1-6", runs = 2,
        launcher = { "sh", "-c", stall, "sh", "srun", "--mpi=pmix" }, slurm = { time = 10 } })
      local ids = {}
      for id in sh("sh sweep/submit.sh --hold"):gmatch("%d+") do table.insert(ids, id) end
      sh("scontrol release " .. table.concat(ids, ",", 1, 4))
      await "[ -e stalls1 -a -e stalls2 -a -e stalls3 -a -e stalls4 ]"
      sh("scontrol update EndTime=now+1 JobId=" .. ids[1])
      sh(("scancel %s %s"):format(ids[2], ids[5]))
      sh(("kill -KILL $(scontrol listpids %s | awk '$3 == \"batch\" { print $1 }')"):format(ids[3]))
      await "[ $(squeue --noheader | wc -l) = 2 ]"
      assert(assert(pl.batch.collect "sweep"):save "study.json")

      sh "cp -r sweep copy && echo 999999 >copy/p1-n6.ids && rm copy/p1-n[1-5].ids"
      assert(assert(pl.batch.collect "copy"):save "forgotten.json")
      sh "sh sweep/submit.sh --hold"
      assert(assert(pl.batch.collect "sweep"):save "again.json")]]
    )
    local study = assert(pl.load(dir "study.json"))
    assert.same({
      "These jobs have not finished: p1-n4 and p1-n6.",
      "These jobs need to be submitted again: p1-n1 reached its time limit, p1-n2 was cancelled, "
        .. "p1-n3 failed and p1-n5 was cancelled.",
    }, { table.unpack(study.notes, 2) })
    assert.same({ 1, 1 }, { #study.points[1].samples, study.points[1].failures })
    support.contains("p1-n6 ended early", assert(pl.load(dir "forgotten.json")).notes[3])
    assert.same(
      { "These jobs have not finished: p1-n1, p1-n2, p1-n3, p1-n4, p1-n5 and p1-n6." },
      { table.unpack(assert(pl.load(dir "again.json")).notes, 2) }
    )

    -- Away from the cluster, only the outputs tell.
    support.contains(
      "submitted again: p1-n1 reached its time limit and p1-n2 was cancelled",
      assert(pl.batch.collect(dir "copy")).notes[3]
    )
  end)
end)
