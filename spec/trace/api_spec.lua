local dkjson = require "dkjson"
local pl = require "parlab"
local planted = require "spec.trace.planted"
local support = require "spec.support"

-- 3 s of serial code at solver.c:41, and then 4 s at solver.c:77 on each of 2 processors.
local SAVED = "spec/release/saved/trace.json"

describe("pl.trace #unsanitized #timed", function()
  it("gives the time, and the loss with its line of source", function()
    local program = planted.build("serial.c")
    local trace = assert(pl.trace { command = { program }, p = 16, env = { SCALE = 0.2 } })
    local loss, line = trace.losses[1], planted.mark("serial.c")
    assert.near(0.2 * (0.3 + 1.28 / 16) + 0.004, trace.time, 0.012)
    support.close(1.58 / 0.38, trace.speedup, 0.15)
    assert.same({ "serial", "serial.c:" .. line, "read_input" }, { loss.cause, loss.place, loss.name })
    support.contains("planted", loss.source)
    support.contains(("%d│ %s"):format(line, loss.source), tostring(trace))

    local dir <close> = support.folder()
    assert(trace:save(dir "trace.json"))
    assert.same(trace, assert(pl.load_trace(dir "trace.json")))
  end)

  it("names an inlined phase, and speeds up a function with all that it calls", function()
    local program = planted.build("inlined.c")
    local trace = assert(pl.trace { command = { program }, p = 8, env = { SCALE = 0.2 } })
    local loss, line = trace.losses[1], planted.mark("inlined.c")
    assert.same({ "serial", line, "prepare" }, { loss.cause, loss.line, loss.name })
    for name, ms in pairs { prepare = 300, load = 100, solve = 100, step = 500 } do
      local gain = trace:what_if({ place = name, speedup = 2 }).gain
      support.close(0.2e-3 * ms / 2, gain, 0.2)
    end
  end)

  it("names a loop's imbalance after its pragma", function()
    local program = planted.build("long_loop.c")
    local trace = assert(pl.trace { command = { program }, p = 8 })
    local loss, line = trace.losses[1], planted.mark("long_loop.c")
    assert.same({ "imbalance", line }, { loss.cause, loss.line })
    support.close(2 * 35e-3, trace:what_if({ place = loss.place }).gain, 0.2)
  end)

  it("speeds up a helper's line for all its callers", function()
    local program = planted.build("helper.c")
    local trace = assert(pl.trace { command = { program }, p = 8, env = { SCALE = 0.2 } })
    local gain = 0
    for line = 12, 14 do
      gain = gain + trace:what_if({ place = "helper.c:" .. line, speedup = 2 }).gain
    end
    support.close(0.2e-3 * 380 / 2, gain, 0.2)
    local at_call = trace:what_if { place = trace.losses[1].place, speedup = 2 }
    support.close(0.2e-3 * 300 / 2, at_call.gain, 0.2)
  end)

  it("runs a command as pl.measure does", function()
    local dir <close> = support.folder()
    for _, counted in ipairs { "threads", "processes" } do
      local options = {
        command = "echo {p} {n} ${p}$OMP_NUM_THREADS $PARLAB_N $OWN $MKL_NUM_THREADS >>" .. dir "log",
        prepare = "echo ready {p} >>" .. dir "log",
        env = { OWN = "x{p}", MKL_NUM_THREADS = false },
        shell = true,
        p_counts = counted,
        p = 3,
        n = 7,
      }
      assert(pl.trace(options))
    end
    assert.equal("ready 3\n3 7 3 7 x3\nready 3\n3 7 1 7 x3\n", support.read(dir "log"))
  end)

  it("says why there is no trace", function()
    local function failure(options)
      options.p, options.shell = 2, true
      local trace, message = pl.trace(options)
      assert.is_nil(trace)
      return message
    end
    assert.equal(
      "the program failed: exit status 3\nno input",
      failure { command = "echo no input >&2; exit 3" }
    )
    assert.equal("the program timed out after 100 ms", failure { command = "sleep 9", timeout = 0.1 })
    assert.equal(
      "the prepare step failed: exit status 1",
      failure { command = "true", prepare = "false" }
    )
    support.contains("no-such-program", failure { command = { "no-such-program" } })
  end)

  it("refuses wrong options", function()
    local function refusal(options)
      options.command = options.command or { "true" }
      return support.error_of(pl.trace, options)
    end
    support.contains("pl.trace: p must be", refusal {})
    support.contains("at most 1024", refusal { p = 1025 })
    support.contains("no n was given", refusal { p = 2, command = { "echo", "{n}" } })
    support.contains("network must be a network", refusal { p = 2, network = {} })
    local ring = { topology = "ring", p = 4 }
    support.contains("needs a latency", refusal { p = 2, network = pl.network.new(ring) })
    ring.latency, ring.bandwidth = 1e-6, 1e9
    support.contains("only 4 processors", refusal { p = 8, network = pl.network.new(ring) })
  end)
end)

describe("a saved trace", function()
  local trace = assert(pl.load_trace(SAVED))

  it("tells what a faster place or function would gain", function()
    assert.equal(5.5, trace:what_if({ place = "solver.c:41", speedup = 2 }).after)
    assert.equal(4, trace:what_if({ place = "solve", speedup = 4 }).after)
    assert.equal(11, trace:what_if({ place = "solve", speedup = 0.5 }).after)
    local removed = trace:what_if { place = "read_input" }
    assert.same({ 7, 4, 3 }, { removed.before, removed.after, removed.gain })
    support.contains("If read_input took no time, the program would take 4.00 s", tostring(removed))
  end)

  it("does not let a mended loss speed up the parallel work at its place", function()
    local dir <close> = support.folder()
    local content = support.read(SAVED):gsub('"place": 2', '"place": 1')
    local shown = tostring(assert(pl.load_trace(dir("a.json", content))))
    assert.matches("serial +solver.c:41 +read_input +5.50 s", shown)
  end)

  it("gives the time behind its speedup where that is not its work", function()
    assert.not_matches("On one processor", tostring(trace))
    local dir <close> = support.folder()
    local content = support.read(SAVED):gsub('"speedup": [%d.]+', '"speedup": 1.2')
    assert.matches("On one processor it would take%s8.40%ss", tostring(assert(pl.load_trace(dir("a.json", content)))))
  end)

  it("suggests the nearest place", function()
    for wrong, right in pairs { ["solver.c:70"] = "solver.c:77", read_imput = "read_input" } do
      local message = support.error_of(trace.what_if, trace, { place = wrong })
      support.contains(('did you mean "%s"?'):format(right), message)
    end
  end)

  it("is written as a page, as a chart and for Perfetto", function()
    local dir <close> = support.folder()
    assert(trace:report(dir "a.html", { title = "A <b>" }) and trace:report(dir "a.svg"))
    local page = support.read(dir "a.html")
    for _, part in ipairs { "A &lt;b&gt;", "parse(line);", "Parallelism on", "microseconds" } do
      support.contains(part, page)
    end
    assert.matches("free processors.*Doubt.*<pre>41│ parse.*<h2>Losses.*<svg.*threads running", page)
    assert.equal(0, support.shell("xmllint --noout " .. dir "a.svg").code)
    assert(trace:save(dir "a.json"))
    local microseconds = 0
    for _, event in ipairs(dkjson.decode(support.read(dir "a.json")).traceEvents) do
      microseconds = microseconds + (event.dur or 0)
    end
    assert.equal(11e6, microseconds)
  end)

  it("is checked when it is read", function()
    local dir <close> = support.folder()
    for complaint, damage in pairs {
      ["upgrade parlab"] = { '"version": 1', '"version": 2' },
      ["time must lie between"] = { '"low": 6.5', '"low": 8' },
      ["spans.place[3] must be at most 2"] = { "%[1, 2, 2%]", "[1, 2, 3]" },
      ["differ in length"] = { "%[0, 3, 3%]", "[0, 3]" },
      ["losses[1].cause"] = { '"serial"', '"bad luck"' },
      ['must be "parlab-trace"'] = { "parlab%-trace", "parlab-study" },
    } do
      local content = support.read(SAVED):gsub(damage[1], damage[2], 1)
      support.contains(complaint, select(2, pl.load_trace(dir("a.json", content))))
    end
    support.contains("it is a trace, not a study", select(2, pl.load(SAVED)))
  end)
end)
