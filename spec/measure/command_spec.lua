local pl = require "parlab"
local support = require "spec.support"

local function once(options)
  options.p, options.runs, options.warmup = options.p or 1, options.runs or 1, 0
  options.ignore_load = true
  return pl.measure(options)
end

local function output_of(options)
  local seen
  function options.time_from(output)
    seen = output
    return 1
  end
  assert(once(options))
  return seen
end

--- Waits until the process whose id is in this file is gone or a zombie.
local function has_ended(path)
  return support.shell(
    ("for i in $(seq 100); do grep -qs '^State:.[^Z]' /proc/%d/status || exit 0; sleep 0.05; done; exit 1"):format(
      tonumber(support.read(path))
    )
  ).code == 0
end

describe("measuring a command #timed", function()
  it(
    "passes words as they are, but for {p} and {n}",
    function()
      assert.equal(
        "3|1000000|$HOME; *|{x}|%1|7|",
        output_of {
          keep_braces = true,
          command = { "printf", "%s|", "{p}", "{n}", "$HOME; *", "{x}", "%1", 7 },
          p = 3,
          n = 1e6,
        }
      )
    end
  )

  it("uses a shell when asked to, and sets the thread counts", function()
    assert.equal(
      "3 3 1 3x 9\n",
      output_of {
        command = "echo $OMP_NUM_THREADS $OPENBLAS_NUM_THREADS $MKL_NUM_THREADS $MINE $PARLAB_N",
        shell = true,
        p = 3,
        n = 9,
        env = { MKL_NUM_THREADS = 1, MINE = "{p}x" },
      }
    )
    assert.is_nil(os.getenv("PARLAB_P"))
  end)

  it("confines it to p processors when asked to", function()
    local function allowed()
      return support.read("/proc/self/status"):match("Cpus_allowed_list:%s*(%S+)")
    end
    local command, before = { "grep", "Cpus_allowed_list", "/proc/self/status" }, allowed()
    assert.matches(":%s*%d+\n$", output_of { command = command, confine = true })
    assert.equal(before, output_of({ command = command }):match(":%s*(%S+)"))
    assert.equal(before, allowed())
  end)

  it("gives it no input and none of our files", function()
    local _ <close> = assert(io.open("Makefile"))
    assert.not_matches("Makefile", output_of { command = "cat; ls -l /proc/$$/fd", shell = true })
  end)

  it("records wall time, CPU time and peak memory", function()
    local script =
      "local s = ('x'):rep(100e6) while os.clock() < 0.2 do end os.execute('sleep 0.1')"
    local row = assert(once { command = { support.LUA, "-e", script } }):rows()[1]
    assert.is_true(row.cpu >= 0.19 and row.time >= row.cpu + 0.09)
    assert.is_true(row.memory >= 100e6 and row.memory < 400e6)
  end)

  it("does not report our own memory as the command's #unsanitized", function()
    local _ = pl.zeros(1 << 24)
    assert.is_true(assert(once { command = { "sleep", "0.1" } }):rows()[1].memory < 20e6)
  end)

  it("prepares before each run", function()
    local dir <close> = support.folder()
    assert(once {
      shell = true,
      prepare = "echo prepare {p} >>" .. dir "log",
      command = "echo run >>" .. dir "log",
      p = 2,
      runs = 2,
    })
    assert.equal(("prepare 2\nrun\n"):rep(2), support.read(dir "log"))
    assert.same(
      { nil, "every run failed; at p = 1: the prepare step failed: exit status 1" },
      { once { prepare = { "false" }, command = { "true" } } }
    )
  end)

  for _, case in ipairs {
    { "Time: 1.5", "Time", 1.5 },
    { "took 250 ms (wall)", "took", 0.25 },
    { "t=1m3.5s, n=4", "t=", 63.5 },
    { "Time (s) = 2\nTime (s) = 3e-1", "Time (s)", 0.3 },
    { "step 7 in 0.125 of 9", "in (%S+) of", 0.125 },
    { "Elapsed (sec.): 1.5", "Elapsed (sec.):", 1.5 },
    { "elapsed 00:01:02", "elapsed", 62 },
    { "Zeit: 1,5 s", "Zeit:", 1.5 },
  } do
    it(
      ("takes the time from %q"):format(case[1]),
      function()
        assert.equal(
          case[3],
          assert(once { command = { "echo", case[1] }, time_from = case[2] }):rows()[1].time
        )
      end
    )
  end

  it("finds the time on standard error, and after much output", function()
    assert.equal(
      2,
      assert(once { command = "echo Time 2 >&2", shell = true, time_from = "Time" }):rows()[1].time
    )
    assert.equal(
      3,
      assert(once { command = "seq 1000000; echo Time 3", shell = true, time_from = "Time" }):rows()[1].time
    )
  end)

  it("fails a run that does not state a time", function()
    for output, reason in pairs {
      nothing = 'nothing that matches "Time"',
      ["Time 0"] = "a time of 0",
      ["Time 1,234"] = "not clearly a time",
    } do
      support.contains(reason, select(2, once { command = { "echo", output }, time_from = "Time" }))
    end
  end)

  it(
    "takes a malformed pattern for a label",
    function()
      support.contains(
        "nothing that matches",
        select(2, once { command = { "echo", "t 1" }, time_from = "t ([%d.+)" })
      )
    end
  )

  it("counts a failed run, with the end of its error output", function()
    local dir <close> = support.folder()
    local flaky = ("test -e %s && exit; touch %s; seq 100000 >&2; echo the cause >&2; exit 3"):format(
      dir "x",
      dir "x"
    )
    local study = assert(once { command = flaky, shell = true, runs = 3 })
    assert.same({ 2, 1 }, { study:rows()[1].runs, study:rows()[1].failures })
    assert.matches("^exit status 3\n.*100000\nthe cause$", study.points[1].failure)
    support.contains("| the cause", tostring(study))
    support.contains(
      "killed by a signal: Killed",
      select(2, once { command = "kill -KILL $$", shell = true })
    )
  end)

  it(
    "returns a message for a missing program",
    function()
      assert.same(
        { nil, "cannot run no-such-program: No such file or directory" },
        { pl.measure { command = { "no-such-program" } } }
      )
    end
  )

  it("ends the whole process group at the time-out", function()
    local dir <close> = support.folder()
    local _, message = once {
      command = "trap '' TERM; sleep 200 & echo $! >" .. dir "pid" .. "; wait",
      shell = true,
      timeout = 0.5,
    }
    assert.equal("every run failed; at p = 1: timed out after 500 ms", message)
    assert.is_true(has_ended(dir "pid"))
  end)

  it("ends children that made a process group of their own", function()
    local dir <close> = support.folder()
    once {
      command = "timeout 200 sleep 200 & echo $! >" .. dir "pid" .. "; wait",
      shell = true,
      timeout = 0.5,
    }
    assert.is_true(has_ended(dir "pid"))
  end)

  it("gives it no terminal to wait on", function()
    local command = support.parlab_command("scale", "-p", 1, "--", "sh", "-c", "read x </dev/tty")
    support.contains(
      "/dev/tty",
      support.shell("script -qec " .. support.quote(command) .. " /dev/null").out
    )
  end)

  it("drops a run that ended while it was suspended", function()
    local dir <close> = support.folder()
    local pause = "test -e "
      .. dir "x"
      .. " && exit; touch "
      .. dir "x"
      .. "; sleep 0.1; kill -STOP $PPID; (sleep 1.2; kill -CONT $PPID) &"
    support.contains(
      "suspended",
      support.parlab("scale", "-p", 1, "--warmup", 0, "--runs", 2, "--", "sh", "-c", pause).out
    )
  end)

  it(
    "looks the program up in the PATH that it is given, and keeps its samples if it vanishes",
    function()
      local dir <close> = support.folder()
      support.shell("chmod +x " .. dir("true", '#!/bin/sh\n/bin/rm "$0"\n'))
      local row =
        assert(once { command = { "true" }, env = { PATH = dir.path }, runs = 3 }):rows()[1]
      assert.same({ 1, 2 }, { row.runs, row.failures })
    end
  )

  it(
    "leaves the shell its own ${p} and ${n}",
    function()
      assert.equal("a b 1\n", output_of { command = "p=a n=b; echo ${p} ${n} {p}", shell = true })
    end
  )

  local function signal_at_third_run(dir, signal)
    local script = (
      "echo >>%s; [ $(wc -l <%s) -lt 3 ] || { timeout 200 sleep 200 & echo $! >%s; "
      .. "sleep 0.1; kill -%s $PPID; wait; }"
    ):format(dir "runs", dir "runs", dir "pid", signal)
    return support.parlab(
      "scale",
      "-p",
      1,
      "--warmup",
      0,
      "--ignore-load",
      "--save",
      dir "kept.json",
      "--",
      "sh",
      "-c",
      script
    )
  end

  for _, signal in ipairs { "INT", "TERM", "HUP", "KILL" } do
    it("keeps the samples so far on SIG" .. signal .. ", and leaves no child", function()
      local dir <close> = support.folder()
      local run = signal_at_third_run(dir, signal)
      if signal == "KILL" then
        assert.equal(128 + 9, run.code)
      else
        assert.same({ 1, "parlab: interrupted\n" }, { run.code, run.err })
        support.contains("Interrupted", run.out)
      end
      local kept = assert(pl.load(dir "kept.json"))
      local row = kept:rows()[1]
      assert.same({ true, 2, 0 }, { kept.interrupted, row.runs, row.failures })
      assert.is_true(has_ended(dir "pid"))
    end)
  end

  it("goes on after SIGHUP under nohup", function()
    local line = support.parlab_command("scale", "-p1", "--runs=2", "--shell", "kill -HUP $PPID")
    assert.equal(0, support.shell("nohup " .. line).code)
  end)

  it("draws progress on a terminal only", function()
    local command = support.parlab_command("scale", "-p", 1, "--runs", 3, "--", "sleep", "0.11")
    assert.equal("", support.shell(command).err)
    assert.matches(
      "█.*about %d+ s left  p = 1",
      support.shell("TERM=xterm script -qec " .. support.quote(command) .. " /dev/null").out
    )
  end)

  it("names what is wrong", function()
    assert.error_matches(
      function() pl.measure { command = "xz -T{p}" } end,
      "or one string with shell = true"
    )
    support.raises(
      "pl.measure: the command has {n}, but no n was given",
      pl.measure,
      { command = { "echo", "{n}" } }
    )
    support.raises(
      "pl.measure: command[2] must not contain a NUL byte",
      pl.measure,
      { command = { "echo", "\0" } }
    )
  end)
end)
