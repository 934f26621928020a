local pl = require "parlab"
local support = require "spec.support"

local contains, raises = support.contains, support.raises

describe("the probe #timed", function()
  local machine
  setup(function()
    machine = assert(pl.machine { probe = true, budget = 1 })
  end)

  it("gives every figure, for one worker and for all", function()
    local whole = machine.teams[#machine.teams]
    assert.same({ 1, machine.processors }, { machine.teams[1].p, whole.p })
    assert.same({ whole.peak, whole.bandwidth }, { machine.peak, machine.bandwidth })
    local lanes = ({ portable = 2, avx2 = 4, avx512 = 8 })[machine.isa]
    local cores = math.min(machine.cores, machine.processors)
    support.close(cores * lanes * 4 * machine.clock, machine.theoretical_peak)
    -- Wide enough for any machine under any load: these only catch a wrong unit.
    for _, rate in ipairs { "peak", "bandwidth", "copy_bandwidth", "l1" } do
      assert.is_true(whole[rate] > 1e6 and whole[rate] < 1e15, rate)
    end
    for _, cost in ipairs {
      "lock",
      "atomic",
      table.unpack(whole.p > 1 and { "fork_join", "barrier" } or {}),
    } do
      assert.is_true(whole[cost] > 1e-10 and whole[cost] < 1, cost)
    end
    assert.is_true(machine.peak < 10 * machine.theoretical_peak)
    assert.is_true(machine.caches[1].latency < machine.latency)
    assert.matches("theoretical peak.*starting a thread.*L1.*memory.*atomic", tostring(machine))
  end)

  it("can be part of a study #unsanitized", function()
    local study = assert(pl.measure { kernel = "sum", n = 100, p = 1, runs = 1, probe = true })
    assert.equal("L1", study:roofline()[1].bound)
    contains(
      "has no roofline",
      pl.measure({ kernel = "pi", n = 100, p = 1, runs = 1, probe = true }).notes[1]
    )
  end)

  it("is saved and loaded exactly", function()
    local dir <close> = support.folder()
    assert(machine:save(dir "m.json"))
    assert.same(machine, pl.load_machine(dir "m.json"))
  end)

  it("runs on every instruction set, and leaves the affinity alone #unsanitized", function()
    local run = support.lua(
      [[local before = pl.machine().processors
      print(pl.machine { probe = true, budget = 0.1 }.isa, pl.machine().processors == before)]],
      "PARLAB_ISA=portable"
    )
    assert.equal("portable\ttrue\n", run.out)
  end)

  it("stops on Ctrl-C", function()
    local run = support.lua(
      "print(pcall(pl.machine, { probe = true, budget = 1000 }))",
      "timeout --foreground -s INT 0.5"
    )
    assert.matches("^false.*interrupted", run.out)
  end)

  it("says when the memory is too small for it #unsanitized", function()
    local run = support.lua("print(pl.machine { probe = true, budget = 1 })", "ulimit -v 200000;")
    contains("nil\tcannot probe this machine: not enough memory", run.out)
  end)
end)

describe("a profile that is written by hand", function()
  it("is refused if an optional field is not finite", function()
    local dir <close> = support.folder()
    for _, word in ipairs { "NaN", "Infinity" } do
      local path = dir("m.json", ('{"processors": 2,\n"latency": %s}'):format(word))
      assert.same(
        { nil, path .. ": line 2: a number must be finite, got " .. word },
        { pl.load_machine(path) }
      )
    end
  end)

  it("is checked", function()
    for message, options in pairs {
      ["a profile needs both peak, in flop/s, and bandwidth, in bytes/s"] = {
        processors = 2,
        peak = 1e9,
      },
      ["probe measures this machine, so give no peak"] = { probe = true, peak = 1e9 },
      ["the option budget goes with the option probe"] = { budget = 1 },
      ["there is a team of 3, but only 2 processors"] = {
        processors = 2,
        peak = 1e9,
        bandwidth = 1e9,
        teams = { { p = 3 } },
      },
      ["teams has two entries with p = 1"] = { processors = 2, teams = { { p = 1 }, { p = 1 } } },
    } do
      raises("pl.machine: " .. message, pl.machine, options)
    end
    contains("processors must be", select(2, pcall(pl.machine, { peak = 1e9, bandwidth = 1e9 })))
    support.raises(
      "pl.machine: peak must be in flop/s, such as 3e9, got 200",
      pl.machine,
      { processors = 1, peak = 200 }
    )
    contains("did you mean", select(2, pcall(pl.machine, { processors = 1, bandwith = 1 })))
  end)

  it("loads from JSON with or without a version", function()
    local dir <close> = support.folder()
    local fields = '"processors": 64, "peak": 3e12, "bandwidth": 4e11}'
    for _, start in ipairs { "\xEF\xBB\xBF{\r\n", '{"format": "parlab-machine", "version": 1, ' } do
      local machine = assert(pl.load_machine(dir("m.json", start .. fields)))
      assert.same({ processors = 64, peak = 3e12, bandwidth = 4e11 }, machine)
      assert.matches("3.00 Tflop/s.*400 GB/s", tostring(machine))
    end
  end)

  it("is refused with the cause", function()
    local dir <close> = support.folder()
    for part, content in pairs {
      ["it is not JSON"] = "peak = 3",
      ["upgrade parlab"] = '{"format": "parlab-machine", "version": 2}',
      ['peak must be a finite number above 0, got "3 Tflop/s"'] = '{"processors": 1, "peak": "3 Tflop/s"}',
      ["teams[1].p must be"] = '{"processors": 1, "teams": [{}]}',
      ["a study that records no machine"] = '{"format": "parlab-study", "version": 1}',
    } do
      local machine, message = pl.load_machine(dir("m.json", content))
      assert.is_nil(machine)
      contains(part, message)
    end
    contains("No such file", select(2, pl.load_machine(dir "absent")))
  end)
end)

describe("parlab machine", function()
  it("probes and saves a profile, which parlab scale takes #timed", function()
    local dir <close> = support.folder()
    contains(
      "memory bandwidth",
      support.parlab("machine", "--probe", "--budget", "0.1", "--save", dir "m.json").out
    )
    contains("peak in f64", support.parlab("machine", "--load", dir "m.json").out)
    local run = support.parlab(
      "scale",
      "--kernel",
      "sum",
      "-n",
      "999",
      "--runs",
      "1",
      "--machine",
      dir "m.json",
      "--json"
    )
    assert.equal(999, require("dkjson").decode(run.out).roofline[1].flops)
    assert.equal(1, support.parlab("machine", "--load", dir "absent").code)
  end)
end)
