local lfs = require "lfs"
local support = require "spec.support"

--- The audit's problems, after `change` has run in its interpreter.
local function audit(dir, change, variables)
  local run = support.shell(("%s env %s $LUA -e %s"):format(
    require("spec.mpi.support").prefix(dir), -- some examples start MPI
    variables or "",
    support.quote(
      ([[
      package.path = "./lua/?.lua;./lua/?/init.lua;" .. %q .. package.path
      local pl = require "parlab"
      %s
      io.write(table.concat(require "spec.help.audit" (), "\n"))]]):format(
        lfs.currentdir() .. "/?.lua;",
        change
      )
    )
  ))
  assert.equal(0, run.code, run.err)
  return run.out
end

describe("the doc comments #unsanitized #timed", function()
  it("give every public function a meaning and an example that works", function()
    local dir <close> = support.folder()
    assert.equal("", audit(dir, ""))
  end)

  it("are found out when they fall short", function()
    local dir <close> = support.folder()
    assert.equal(0, support.shell("cp -r lua " .. dir.path).code)
    local function edit(file, pattern, replacement)
      local path = dir("lua/parlab/" .. file)
      local edited, count = support.read(path):gsub(pattern, replacement)
      assert.equal(1, count, pattern)
      support.write(path, edited)
    end
    edit("meta/laws.lua", "%-%-%-```lua\n[^\n]*laws%.cost%([^\n]*\n%-%-%-```\n", "")
    edit("meta/laws.lua", "speedup%(60, 20%)", "speedup(60, 30)")
    edit("meta/laws.lua", "laws%.efficiency%(3, 4%)", "laws.efficiency(3)")
    edit("meta/laws.lua", "%-%-%-The p at which the Universal[^\n]*\n", "")
    edit("meta/laws.lua", "laws%.amdahl_limit%(0.05%)", "laws.amdahl(0.05, math.huge)")
    edit("meta/laws.lua", "chip parlab%.ChipData", "chip parlab.Chip")
    edit("meta/arrays.lua", "function Array:totable", "function Array:totab")
    edit("help/topics.lua", '{ name = "nest"[^\n]*', "")
    edit("dag/schedule.lua", "\nlocal schedule = {}", "\nfunction Schedule.secret() end%0")
    edit("help/topics.lua", '{ name = "overlay",', '%0 needs = "parlab.absent",')
    local problems = audit(
      dir,
      [[pl.kernels.secret, pl.secrets = print, {}
      getmetatable(pl.study { p = { 1 }, time = { 1 } }).__index.secret = print]],
      "CI=true"
    )
    for _, problem in ipairs {
      "pl.laws.cost needs a doc comment with an example",
      "the example of pl.laws.speedup prints 2.0, not 3.0",
      "the example of pl.laws.efficiency fails: pl.laws.efficiency: p must be",
      "pl.laws.usl_peak needs a meaning",
      "the example of pl.laws.amdahl_limit does not use it",
      "the type parlab.Chip is in no file",
      "array:totable needs a doc comment",
      "array:totab is documented, but does not exist",
      "the object nest needs a line in help/topics.lua",
      "schedule:secret needs a doc comment",
      "parlab.absent cannot be loaded",
      "pl.kernels.secret needs a doc comment",
      "pl.secrets needs a line in help/topics.lua",
      "study:secret needs a doc comment",
    } do
      support.contains(problem, problems)
    end
  end)
end)

describe("the reference", function()
  local reference = require "parlab.help.reference"()

  it("is current", function()
    assert(reference == support.read("docs/reference.md"), "run `make reference`")
  end)

  it("has the options as their schemas state them #unsanitized", function()
    local files = support.shell([[cd lua && grep -rl 'schema("parlab' parlab]]).out
    local types = require "parlab.help.option_types"(files:gsub("%.lua", ""):gsub("/init", ""):gsub("/", "."))
    assert(types == support.read("lua/parlab/meta/options.lua"), "run `make reference`")
  end)

  it("links only to its own headings", function()
    local anchors = {}
    for heading in reference:gmatch("\n#+ ([^\n]+)") do
      anchors[heading:lower():gsub("[`.:(),?]", ""):gsub(" ", "-")] = true
    end
    support.contains("[amdahl](#pllawsamdahlserial-p)", reference)
    for target in reference:gmatch("%]%(#(.-)%)") do
      assert.is_true(anchors[target], target)
    end
  end)
end)
