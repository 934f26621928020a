local launchers = require "parlab.base.launchers"
local pl = require "parlab"
local support = require "spec.support"

local function once(command, options)
  options = options or {}
  options.command, options.shell, options.ignore_load = command, true, true
  options.p, options.runs, options.warmup = options.p or 1, options.runs or 1, 0
  return pl.measure(options)
end

local BURN = support.LUA .. " -e 'while os.clock() < 0.2 do end'"

local function children()
  local own = support.read("/proc/self/stat"):match("%d+")
  return support.read(("/proc/%s/task/%s/children"):format(own, own))
end

describe("a command's whole tree #timed", function()
  for name, command in pairs {
    ["a child that is not waited for"] = BURN .. " &",
    ["an orphan that ends first"] = "(" .. BURN .. " &) | cat",
    ["a grandchild in a session of its own"] = "(setsid " .. BURN .. " &)",
    ["a chain of orphans"] = "(sleep 0.05; (sleep 0.05; " .. BURN .. " &) &) &",
  } do
    it("counts " .. name, function()
      local before = children()
      local row = assert(once(command)):rows()[1]
      assert.is_true(row.cpu >= 0.19 and row.cpu < 0.39, row.cpu)
      assert.is_true(row.time >= 0.19)
      assert.equal(before, children())
    end)
  end

  it("lasts until a sleeping child has ended", function()
    assert.is_true(assert(once "sleep 0.4 &"):rows()[1].time >= 0.4)
  end)

  it("fails a run that leaves a server behind, and ends the server", function()
    local dir <close> = support.folder()
    local _, message = once("while :; do sleep 0.2; done & echo $! >" .. dir "pid")
    support.contains("asleep in the background", message)
    local gone = "for i in $(seq 100); do test -e /proc/%d || exit 0; sleep 0.05; done; exit 1"
    assert.equal(0, support.shell(gone:format(support.read(dir "pid"))).code)
  end)

  it("leaves a daemon alone, and no zombie when it ends", function()
    local dir <close> = support.folder()
    local row = assert(once("setsid sh -c 'while :; do sleep 0.1; done' & echo $! >" .. dir "pid"))
    assert.is_true(row:rows()[1].time < 2.9)
    local pid = math.tointeger(tonumber(support.read(dir "pid")))
    local gone = "kill %d && for i in $(seq 100); do test -e /proc/%d || exit 0; sleep 0.05; done"
    assert.equal(0, support.shell(gone:format(pid, pid) .. "; exit 1").code)
  end)

  it("waits for what a prepare step or a graph's task leaves in the background", function()
    local dir <close> = support.folder()
    local late = "(sleep 0.1; touch " .. dir "%s" .. ") &"
    assert(once("test -e " .. dir "a", { prepare = late:format("a") }))
    local graph = pl.dag.new()
    graph:task("write", { run = { command = { "sh", "-c", late:format("b") } } })
    assert(graph:run { p = 1 })
    assert.equal("", support.read(dir "b"))
  end)

  it("does not take the host's own children, nor stay their adopter", function()
    local pipe = assert(io.popen("exit 7"))
    assert(once "sleep 0.1 &")
    assert.same({ nil, "exit", 7 }, { pipe:close() })
    local before = children()
    os.execute("sleep 0.2 &")
    assert.equal(before, children())
  end)

  it("counts the CPU time of a measured function's children", function()
    local study = pl.measure { p = 1, runs = 1, warmup = 0, fn = function() os.execute(BURN) end }
    assert.is_true(assert(study):rows()[1].cpu >= 0.19)
  end)
end)

describe("what p counts", function()
  for expected, lines in pairs {
    processes = {
      "mpirun -np {p} ./solver",
      "taskset -c 0-7 /usr/bin/mpiexec.hydra -f hosts -n {p} solver",
      "mpirun --hostfile ./hosts --np {p} ./solver",
      "srun --ntasks={p} -c 4 ./solver",
      "srun -n{p} ./solver",
      "find . -print0 | xargs -0P{p} -n1 gzip",
      "xargs -n 1 -P {p} gzip",
      "parallel --jobs {p} gzip ::: a b",
      "cd src && make -sj{p} all",
      "make -C ./src -j $PARLAB_P",
      "cmake --build ./build --parallel {p}",
      "python3 -m pytest -n {p}",
      "pytest ./tests -n {p}",
      "make ./out -j{p}",
      "cmake --build build -- -j{p}",
      "mpirun --mca btl self -np $((2*{p})) ./a",
      "A=1 time mpirun -n {p} ./a",
      "MAKEFLAGS=-j{p} ./build.sh",
      "for i in $(seq {p}); do ./worker & done; wait",
    },
    threads = {
      "./solver -n {p}",
      "xz -T{p} -kc make.tar",
      "mpirun -np 4 solver -n {p}",
      "mpirun ./solver -n {p}",
      "srun -n 1 -c {p} ./solver",
      "make -j2 && ./solver -j{p}",
      "make run THREADS={p}",
      "cargo run --release -- -j {p}",
      "xargs -P2 sort --parallel={p}",
      "seq {p} | sort",
      "./parallel -j {p}",
      "time ./julia -p {p}",
      "python3 parallel.py --jobs {p}",
      "./bench --mode parallel -j {p}",
      "solver make -j {p}",
      "srun solver -n {p}",
    },
  } do
    for _, line in ipairs(lines) do
      it(("is %s in %s"):format(expected, line), function()
        assert.equal(expected, launchers.p_counts { "/bin/sh", "-c", line })
        assert.equal(expected, launchers.p_counts(require("parlab.base.text").words(line)))
      end)
    end
  end

  local function threads_given(options)
    local dir <close> = support.folder()
    local line = "echo x | xargs -P{p} sh -c 'echo $OMP_NUM_THREADS $MKL_NUM_THREADS $PARLAB_P' >"
    options.p = 3
    local study = assert(once(line .. dir "out", options))
    return support.read(dir "out"), study
  end

  it("gives each process one thread, and says so", function()
    local given, study = threads_given {}
    assert.same({ "1 1 3\n", "processes" }, { given, study.traits.p_counts })
    support.contains("p is taken to count processes", tostring(study))
  end)

  it("yields to the options", function()
    assert.equal("3 3 3\n", (threads_given { p_counts = "threads" }))
    assert.equal("4 1 3\n", (threads_given { env = { OMP_NUM_THREADS = 4 } }))
  end)

  it("is still open after a sweep of one processor #timed", function()
    local first = assert(once "echo {p}")
    assert.equal("processes", assert(pl.measure { resume = first, p = 2, p_counts = "processes" }).traits.p_counts)
    local parallel = assert(once("echo {p}", { p = 2 }))
    local problem = support.error_of(pl.measure, { resume = parallel, p_counts = "processes" })
    support.contains("p counts threads in one, and processes in the other", problem)
  end)

  it("is found out when a script starts p processes of p threads #unsanitized #timed", function()
    local dir <close> = support.folder()
    dir(
      "worker.lua",
      [[local p = tonumber(os.getenv "OMP_NUM_THREADS")
      while os.clock() < 0.2 do require("parlab").kernels.synthetic(5000, { p = p }) end]]
    )
    local script = "for i in $(seq $1); do " .. support.LUA .. " %s & done; wait; "
      .. "echo $OMP_NUM_THREADS >>%s"
    dir("run.sh", script:format(dir "worker.lua", dir "log"))
    local study = assert(once("sh " .. dir "run.sh" .. " {p}", { p = 2, runs = 2 }))
    assert.same({ "2\n1\n1\n", "processes" }, { support.read(dir "log"), study.traits.p_counts })
    assert.equal(2, study:rows()[1].runs)
  end)
end)
