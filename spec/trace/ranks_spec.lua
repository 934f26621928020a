local mpi = require "spec.mpi.support"
local ranks = require "spec.trace.ranks"
local support = require "spec.support"

local SCALE = 0.25

local function trace_json(dir, words)
  local run = support.shell(ranks.parlab(dir.path) .. "trace --json " .. words)
  assert.equal(0, run.code, run.err)
  return require("dkjson").decode(run.out), run.err
end

local describe_ranks = mpi.is_expected and describe or pending

describe_ranks("a trace of MPI ranks #unsanitized #timed", function()
  for _, case in ipairs(ranks.CASES) do
    it("finds the time and the fault of " .. table.concat({ case[1], case[2] }, " "), function()
      local dir <close> = support.folder()
      local trace, ms = ranks.trace(dir.path, case, 8, SCALE), case.ms(8) * SCALE
      assert.same({}, trace.doubts)
      -- Loading a rank takes a few milliseconds; mpirun's own start takes hundreds.
      assert.near(ms + 10, 1e3 * trace.time, 0.08 * ms + 10)
      assert.is_true(case.faultless or ranks.is_found(trace, case[1]))
    end)
  end

  it("leaves what the ranks receive as it is", function()
    local dir <close> = support.folder()
    local program = ranks.build(dir.path, "mpi_calls.c")
    local untraced = support.shell(mpi.mpirun(dir, 5) .. program)
    local trace, output = trace_json(dir, "-p 5 -- mpirun -np {p} " .. program)
    assert.matches("^%d+\n$", untraced.out)
    assert.same({ untraced.out, {} }, { output, trace.doubts })
  end)

  it("charges a collective what the network says, also in a pipeline", function()
    local dir <close> = support.folder()
    local line = "-p 4 --env SCALE=0 --topology ring --latency 50ms --shell -- "
      .. "'mpirun -np {p} %s | cat'"
    local trace = trace_json(dir, line:format(ranks.build(dir.path, "mpi_late.c")))
    -- 8 sums, each of 2 rounds.
    assert.near(8 * 2 * 0.05 + 0.015, trace.time, 0.02)
    assert.same({ "communication", "main" }, { trace.losses[1].cause, trace.losses[1].name })
  end)

  it("ends as a job that aborts does", function()
    local dir <close> = support.folder()
    local program = ranks.build(dir.path, "mpi_calls.c")
    local line = ("trace -p 3 -- %s mpirun -np {p} %s abort"):format(mpi.NO_BANNER, program)
    assert.equal(5, support.shell(ranks.parlab(dir.path) .. line).code)
  end)

  it("widens the range where it cannot follow the calls", function()
    local dir <close> = support.folder()
    local program = ranks.build(dir.path, "mpi_calls.c")
    local trace = trace_json(dir, ("-p 2 -- mpirun -np {p} %s window"):format(program))
    assert.equal("untimed_messages", trace.doubts[#trace.doubts].kind)
    assert.is_true(trace.high >= 2 * trace.time)
  end)
end)
