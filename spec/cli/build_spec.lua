local builds = require "spec.builds.support"
local json = require "dkjson"
local support = require "spec.support"
local tables = require "parlab.base.tables"

local contains = support.contains

local function build(dir, ...)
  local command = support.parlab_command("build", ...)
  return support.shell(("%s; cd %s && %s"):format(builds.RESET, dir.path, command))
end

describe("parlab build #unsanitized", function()
  it("passes the output on, to standard error under --json, and saves the recording", function()
    local dir <close> = support.folder()
    dir("Makefile", "app: a b ; @echo linked; echo warned >&2\na b: ; @true\n")
    local run = build(dir, "-p", 4, "--", "make")
    assert.same({ 0, "warned\n" }, { run.code, run.err })
    assert.matches("^linked\nmake: %d tasks.*\nOn 4 cores, make %-j4 takes", run.out)

    run = build(dir, "-p", "1,2", "--json", "--save", "b.json", "--", "make")
    assert.same({ 0, "linked\nwarned\n" }, { run.code, run.err })
    local answer = assert(json.decode(run.out))
    support.close(answer.work, answer.schedules[1].as_built)
    local app = tables.find(answer.steps, function(step)
      return step.task == "app"
    end)
    assert.same({ "app", { "a", "b" }, "make" }, { app.task, app.after, answer.build.tool })
    assert.is_true(app.cpu > 0 and app.time > 0 and app.memory > 0)
    local again = support.parlab("dag", dir "b.json", "-p", "1,2", "--json")
    assert.same(answer, (json.decode(again.out)))
  end)

  it("passes open files on, such as the job slots of a make above it", function()
    local dir <close> = support.folder()
    dir("inner", "all: ; @echo $(filter -j%,$(MAKEFLAGS)) >jobs\n")
    local inner = support.parlab_command("build", "--", "make", "-f", "inner")
    dir("Makefile", "all: ; +" .. inner:gsub("%$", "$$") .. "\n")
    local run = support.shell(("%s; cd %s && make -j3"):format(builds.RESET, dir.path))
    assert.same({ "", "-j3\n" }, { run.err, support.read(dir "jobs") })
  end)

  it("passes a failure's status on, and answers nothing", function()
    local dir <close> = support.folder()
    dir("Makefile", "all: ; @false\n")
    local run = build(dir, "--json", "--save", "b.json", "--", "sh", "-c", "make || exit 7")
    assert.same({ 7, "" }, { run.code, run.out })
    contains("not analysed", run.err)
    assert.is_nil(io.open(dir "b.json"))
  end)

  it("says that a build is partial or empty, and keeps the earlier recording", function()
    local dir <close> = support.folder()
    dir("Makefile", "app: a ; @touch $@\na: ; @touch $@\n")
    dir("a", "")
    local run = build(dir, "--save", "b.json", "--what-if", "mistyped", "--", "make")
    assert.equal(2, run.code)
    contains("A partial build: 1 step was up to date", run.out)
    local saved = support.read(dir "b.json")
    run = build(dir, "--save", "b.json", "--", "make")
    assert.same({ 0, saved }, { run.code, support.read(dir "b.json") })
    contains("Nothing was built.", run.out)
  end)

  it("lets make delete its unfinished target on Ctrl-C #timed", function()
    local dir <close> = support.folder()
    dir("Makefile", "half: ; @touch $@; kill -INT $$PARLAB; sleep 30\n")
    local line = "cd %s && export PARLAB=$$ && exec %s"
    local run = support.shell(line:format(dir.path, support.parlab_command("build", "--", "make")))
    assert.equal(1, run.code)
    contains("interrupted", run.err)
    assert.is_nil(io.open(dir "half"))
  end)
end)

describe("the verdict of parlab dag #unsanitized", function()
  local function verdict(manifest, rows, p)
    local dir <close> = support.folder()
    dir("build.ninja", "rule t\n command = x\n" .. manifest)
    dir(".ninja_log", "# ninja log v5\n" .. rows:gsub("(%a+)=(%d+) ?", "0\t%2000\t0\t%1\t0\n"))
    local out = support.parlab("dag", dir.path, "-p", p).out
    return out:match("\n\n(.-)\n\n"):gsub("\n", " "), out
  end

  it("names the step, its gain, the cores worth having and the better order", function()
    assert.equal(
      "On 2 cores, ninja -j2 takes 5.00 s. The step c holds it back the most. If that took no time "
        .. "instead of 4.00 s, the whole would take 1.00 s, 80% less. A better order would take "
        .. "4.00 s, 20% less. Before 1.12, ninja starts steps in the order of its manifest: put "
        .. "what leads to c first. 2 cores are worth having: in a better order it then takes "
        .. "4.00 s, and more would gain under 5%. The present order needs 3 cores.",
      (verdict("build a: t\nbuild b: t\nbuild c: t\n", "a=1 b=1 c=4", 2))
    )
  end)

  it("names a pool", function()
    local manifest = " pool = console\nbuild a: t\nbuild b: t\nbuild c: t\n"
    contains(
      "takes 3.00 s. The pool console, of depth 1, holds it back. Without that limit it would "
        .. "take 1.00 s",
      (verdict(manifest, "a=1 b=1 c=1", 4))
    )
  end)

  it("says what a table does not give, and tells long times in days", function()
    local dir <close> = support.folder()
    local function answer(content)
      return (support.parlab("dag", dir("plan.csv", content), "-p", 2).out:gsub("%s+", " "))
    end
    contains("No costs are given, so each task counts as 1. On 2 workers", answer "from,to\na,b")
    local plan = answer "task,days\na,30\nb,0.5"
    contains("No dependencies are given. On 2 workers it can take 30.0 d.", plan)
    contains("the whole would take 12.0 h", plan)
    contains(" 0 5 d 10 d 15 d 20 d 25 d 30 d ", plan)
  end)

  it("marks an unfinished build as an estimate, and blames no step that never ran", function()
    local words, all = verdict("build a: t\nbuild b: t a\nbuild c: t b\n", "b=5", 2)
    contains("An estimate, since 2 of 3 tasks have no time. On 2 cores", words)
    contains("takes 15.0 s. The step b holds", words)
    assert.not_matches("optimal", all)
  end)
end)
