local dkjson = require "dkjson"
local support = require "spec.support"

local SAVED = "spec/release/saved/trace.json"

local function trace(...)
  return support.parlab("trace", ...)
end

describe("parlab trace #unsanitized #timed", function()
  it("leaves the program its input and its output", function()
    local command = support.parlab_command("trace", "-p", 4, "--", "sed", "s/p/{p}/")
    local run = support.shell("printf 'p\\0' | " .. command)
    assert.same({ 0, "4\0" }, { run.code, run.out })
    support.contains("On 4 free processors it takes", run.err)
  end)

  it("keeps standard output for the JSON", function()
    local run = trace("-p", 4, "--json", "--", "echo", "hello")
    local answer = dkjson.decode(run.out)
    assert.same({ 0, "hello\n", 4, "echo hello" }, { run.code, run.err, answer.p, answer.name })
    assert.is_true(answer.low <= answer.time and answer.time <= answer.high)
  end)

  it("ends as the program does", function()
    for script, status in pairs { ["exit 7"] = 7, ["kill -TERM $$"] = 143 } do
      local run = trace("-p", 2, "--shell", "--", script)
      assert.same({ status, "" }, { run.code, run.out })
      support.contains("the program failed", run.err)
    end
    assert.equal(1, trace("-p", 2, "--timeout", "0.1", "--", "sleep", "9").code)
  end)

  it("checks its usage and its outputs before it runs anything", function()
    local dir <close> = support.folder()
    local input = dir("input.json", "{}")
    for _, case in ipairs {
      { 2, "as in -p 64" },
      { 2, "ends in .json", "-p", 2, "--save", dir "a.txt" },
      { 2, "ends in .html or .svg", "-p", 2, "--report", dir "a.txt" },
      { 2, "the same file", "-p", 2, "--save", dir "a.json", "--trace", dir "a.json" },
      { 2, "the same file as the measured command's", "-p", 2, "--save", input },
      { 2, "not a number above 0", "-p", 2, "--what-if", "main=fast" },
      { 2, "takes no command", "--load", SAVED },
      { 1, "missing", "-p", 2, "--save", dir "missing/a.json" },
    } do
      local words = { table.unpack(case, 3) }
      table.move({ "--", "touch", dir "ran", input }, 1, 4, #words + 1, words)
      local run = trace(table.unpack(words))
      assert.equal(case[1], run.code, run.err)
      support.contains(case[2], run.err)
    end
    assert.is_nil(require("lfs").attributes(dir "ran"))
  end)

  it("saves the trace even if a place is mistyped, and shows it again", function()
    local dir <close> = support.folder()
    local files = { "--save", dir "a.json", "--trace", dir "b.json", "--report", dir "c.html" }
    local run = trace("--load", SAVED, "--what-if", "solve=2", "--what-if", "slove", table.unpack(files))
    assert.equal(2, run.code)
    support.contains('did you mean "solve"?', run.err)
    support.contains("If solve were 2 times as fast, the program would take 5.00 s", run.out)
    support.contains("If solve were 2 times as fast", support.read(dir "c.html"))
    assert.equal(6, #dkjson.decode(support.read(dir "b.json")).traceEvents)
    local answer = dkjson.decode(trace("--load", dir "a.json", "--json", "--what-if", "solve").out)
    assert.same({ "solver.c:41", 3 }, { answer.losses[1].place, answer.what_if[1].after })
  end)
end)
