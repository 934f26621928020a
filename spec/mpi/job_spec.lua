-- How a job starts and ends.
local mpi = require "spec.mpi.support"
local support = require "spec.support"

local TIMED_OUT = 124

describe("parlab without MPI", function()
  it("explains the module's absence, and does all the rest", function()
    local dir <close> = support.folder()
    assert.equal(
      0,
      support.shell(
        ("mkdir %s && cp %s/lib/parlab/core.so %s"):format(
          dir "parlab",
          support.build,
          dir "parlab"
        )
      ).code
    )
    local run = support.lua(
      ("package.cpath = %q\n"):format(dir "?.so")
        .. [[
      local mpi = require "parlab.mpi"
      print(mpi.available())
      print(pcall(mpi.world))
      print(pl.kernels.sum(pl.array { 1, 2 }), pl.network.new { topology = "ring", p = 8 }:metrics().diameter)]]
    )
    local why = "parlab was built without MPI. Install it (on Debian or Ubuntu: apt-get install libopenmpi-dev), "
      .. "then build and install parlab again"
    assert.equal(("nil\t%s\nfalse\tmpi.world: %s\n3.0\t4\n"):format(why, why), run.out)

    dir("parlab/mpi_core.so", "no library")
    run = support.lua(
      ("package.cpath = %q print(require('parlab.mpi').available())"):format(dir "?.so")
    )
    assert.matches("^nil\tMPI cannot be loaded: .*mpi_core.so: ", run.out)
  end)

  it("builds, and links nothing of MPI into its core #unsanitized", function()
    local plan = support.shell("env -u MAKEFLAGS make -n -B MPI_PACKAGE=")
    assert.equal(0, plan.code, plan.err)
    support.contains("lib/parlab/core.so", plan.out)
    -- The tracer's part for MPI needs no MPI to be built.
    assert.is_nil(plan.out:gsub("csrc/trace/mpi/", ""):find("mpi[/_]%w+%.[cs]"))
    assert.is_nil(
      support.shell("ldd " .. support.build .. "/lib/parlab/core.so").out:find("libmpi")
    )
  end)
end)

describe("make #unsanitized", function()
  it("takes the MPI of the mpicc on the PATH, and installs what it has built", function()
    local dir <close> = support.folder()
    dir("mpicc", "#!/bin/sh\necho other-cc -I/other/include -L/other/lib -lother_mpi")
    local make = ("env -u MAKEFLAGS make BUILD=%s "):format(dir "build")
    local on_path = ("chmod +x %s && PATH=%s:$PATH "):format(dir "mpicc", dir.path)
    assert.equal(0, support.shell(on_path .. make .. dir "build/mpi_flags.mk").code)
    for _, command in ipairs { on_path .. make .. "-n", make .. "-n install" } do
      local plan = support.shell(command).out
      assert.matches("%-isystem /other/include [^\n]*csrc/mpi/runtime.c", plan)
      assert.matches("%-lother_mpi %-Xlinker %-rpath=/other/lib [^\n]*mpi_core.so", plan)
    end
    assert.is_nil(support.shell(on_path .. make .. "-n MPI_PACKAGE=mpi-c").out:find("other_mpi"))
  end)
end)

describe("a job", function()
  local it = mpi.is_expected and it or pending

  local function ends_by_failure(run, ...)
    assert.is_true(run.code ~= 0 and run.code ~= TIMED_OUT, run.code)
    for _, part in ipairs { ... } do
      support.contains(part, run.err)
    end
  end

  local function abort(p, code)
    return mpi.run(p, code, mpi.NO_BANNER)
  end

  it("ends with the message and the rank of an error, wherever the others wait", function()
    local run = abort(
      4,
      [[if world.rank == 2 then error("broken on purpose") end
      if world.rank == 1 then world:recv(2) elseif world.rank == 3 then world:barrier() end]]
    )
    ends_by_failure(run, "broken on purpose", "parlab.mpi: rank 2 of 4 ends the job: it has failed")
  end)

  it("ends at once under mpi.run, even if the error is caught", function()
    local run =
      abort(2, "pcall(mpi.run, function() assert(world.rank == 0, 'no luck') world:recv(1) end)")
    ends_by_failure(run, "rank 1 of 2 ends the job: (command line):3: no luck\nstack traceback:")
  end)

  it("ends after a failure of MPI itself, even if that is caught", function()
    -- Rank 1 has less room than rank 0 sends, which no public function would let happen.
    local overflow = [[local function overflow()
        local a = world:zeros({ 4, 4 >> world.rank }, { partition = "rows" })
        local b = world:zeros(a.shape, { partition = "columns" })
        require("parlab.mpi_core").redistribute("overflow", world, a, b)
        world:recv(1)
      end
      ]]
    local run = abort(2, overflow .. "pcall(mpi.run, overflow)")
    ends_by_failure(run, "rank 1 of 2 ends the job: overflow: MPI has failed")
    run = abort(2, overflow .. "pcall(overflow)")
    ends_by_failure(run, "rank 1 of 2 ends the job: MPI has failed")
  end)

  it("tells the others of a rank that has left before a collective", function()
    local run = abort(3, "if world.rank ~= 1 then world:barrier() end")
    ends_by_failure(run, "world:barrier: rank 1 has ended")
  end)

  it("is refused if the launcher's processes are each a job of one rank", function()
    local dir <close> = support.folder()
    local function world_under(variables)
      return support.lua("print(require('parlab.mpi').world())", mpi.prefix(dir) .. variables)
    end
    ends_by_failure(
      world_under "env SLURM_STEP_NUM_TASKS=4",
      "mpi.world: the launcher started 4 processes (SLURM_STEP_NUM_TASKS), but MPI made each a job"
    )
    assert.equal("rank 0 of 1\n", world_under("env SLURM_STEP_NUM_TASKS=4 mpirun -n 1").out)
  end)

  it("keeps a rank's exit status", function()
    local run = abort(2, "if world.rank == 1 then os.exit(7) end world:barrier()")
    assert.equal(7, run.code)
  end)

  it("does not hang on a message that nobody receives", function()
    local run = abort(2, "if world.rank == 0 then world:isend(pl.zeros(1e5), 1) end")
    ends_by_failure(run, "rank 0 of 2 ends the job: it stopped with a message still on its way")
  end)

  it("delivers what was sent before its state closed, and withdraws open receives", function()
    local run = mpi.run(
      2,
      [[world:irecv(nil, 3)
      if world.rank == 0 then world:isend(pl.random(1e5, "u8", 1), 1) return end
      pl.kernels.synthetic(1e5, { p = 1 })
      print(pl.kernels.sum((world:recv(0))) == pl.kernels.sum(pl.random(1e5, "u8", 1)))]]
    )
    assert.same({ "true\n", "", 0 }, { run.out, run.err, run.code })
  end)

  it(
    "has one rank without a launcher, starts MPI late and once, and leaves the signals alone",
    function()
      local dir <close> = support.folder()
      local run = support.lua(
        [[local function status(field) return io.open("/proc/self/status"):read("a"):match(field .. ":%s*(%x+)") end
      local mpi = require "parlab.mpi"
      assert(mpi.available() and status("Threads") == "1")
      local standard = 0x7FFFFFFF
      local caught = tonumber(status("SigCgt"), 16) & standard
      print(mpi.world(), mpi.world() == mpi.world(), tonumber(status("SigCgt"), 16) & standard == caught)
      for name in pairs(package.loaded) do
        if name:find("^parlab") then package.loaded[name] = nil end
      end
      print(require("parlab.mpi").world():sendrecv({ "again" }, 0)[1])]],
        mpi.prefix(dir)
      )
      assert.same({ "rank 0 of 1\ttrue\ttrue\nagain\n", "", 0 }, { run.out, run.err, run.code })
    end
  )

  local function compile(dir, source, packages)
    local template = "cc -Icsrc/include %s $(pkg-config --cflags --libs %s) -lm -o %s"
    local built = support.shell(template:format(source, packages, dir "host"))
    assert.equal(0, built.code, built.err)
  end

  it("leaves MPI to a host that has started it #unsanitized", function()
    local dir <close> = support.folder()
    compile(dir, "spec/mpi/host.c", "$LUA_PACKAGE mpi-c")
    local during = [[local world = require("parlab.mpi").world()
      assert(world:sendrecv(world.rank, 1 - world.rank) == 1 - world.rank)
      io.write(world:reduce(1, "sum") or "")]]
    local after = [[local _, problem = pcall(require("parlab.mpi").world)
      assert(problem == "mpi.world: MPI has been finalised", problem)]]
    local run = support.shell(
      ("%s ./host %s %s"):format(mpi.mpirun(dir, 2), support.quote(during), support.quote(after))
    )
    assert.same({ "22", "", 0 }, { run.out, run.err, run.code })
  end)

  it("tells the others of a rank whose host has ended MPI #unsanitized", function()
    local dir <close> = support.folder()
    compile(dir, "spec/mpi/host.c", "$LUA_PACKAGE mpi-c")
    local during = [[local world = require("parlab.mpi").world()
      if world.rank == 0 then print(select(2, pcall(world.recv, world, 1))) end]]
    local run = support.shell(("%s ./host %s ''"):format(mpi.mpirun(dir, 2), support.quote(during)))
    local message = "world:recv: rank 1 has ended without sending the message\n"
    assert.same({ message:rep(2), "", 0 }, { run.out, run.err, run.code })
  end)

  it("outlives the state that started it, and is closed to a forked child #unsanitized", function()
    local dir <close> = support.folder()
    compile(dir, "spec/host/*.c -pthread", "$LUA_PACKAGE")
    local code = [[local world = require("parlab.mpi").world()
      assert(host.in_child(function()
        local _, problem = pcall(world.barrier, world)
        assert(problem == "world:barrier: a forked child of a rank cannot use MPI")
      end) == 0)
      assert(world:allreduce(1, "sum") == 2)]]
    local run = support.shell(("%s ./host %s 3"):format(mpi.mpirun(dir, 2), support.quote(code)))
    assert.same({ "", 0 }, { run.err, run.code })
  end)
end)
