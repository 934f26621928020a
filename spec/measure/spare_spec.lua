-- A sweep that does not succeed leaves the results that its files hold.
local pl = require "parlab"
local support = require "spec.support"

local function finished(path)
  assert(pl.study({ p = { 1, 2 }, time = { 600, 400 } }):save(path))
  return support.read(path)
end

local function sweep(options, fn)
  options.fn, options.p, options.runs, options.warmup = fn or function() end, { 1, 2 }, options.runs or 1, 0
  options.ignore_load = true
  return pl.measure(options)
end

local function fails_on_two(p)
  assert(p == 1)
end

describe("a file that holds a study", function()
  it("is replaced only when the new sweep has succeeded", function()
    local dir <close> = support.folder()
    local before = finished(dir "s.csv")
    local study, message = sweep({ save = dir "s.csv" }, function(p)
      assert.equal(before, support.read(dir "s.csv"))
      assert(p == 1 or pl.load(dir "s.partial.csv"))
    end)
    assert.same({ 2 }, { #study:rows(), message })
    assert.same(study:rows(), pl.load(dir "s.csv"):rows())
    assert.is_nil((io.open(dir "s.partial.csv")))
  end)

  it("outlasts failed sweeps, whose runs are kept too", function()
    local dir <close> = support.folder()
    local before = finished(dir "s.json")
    for _, name in ipairs { "s.partial.json", "s.partial-2.json" } do
      local study, message = sweep({ save = dir "s.json" }, fails_on_two)
      support.contains(dir(name), message)
      assert.same(study.points, pl.load(dir(name)).points)
    end
    assert.equal(before, support.read(dir "s.json"))
  end)

  it("is replaced if the same points fail as before, as an empty file is", function()
    local dir <close> = support.folder()
    dir("s.json", "")
    for _ = 1, 2 do
      local study = sweep({ save = dir "s.json" }, fails_on_two)
      assert.same(study.points, pl.load(dir "s.json").points)
    end
  end)

  it("is written as the runs end if it is the one that is resumed", function()
    local dir <close> = support.folder()
    local first = sweep { save = dir "s.json" }
    local longer = sweep({ save = dir "s.json", resume = first, runs = 2 }, function(p)
      assert(p == 1 or #pl.load(dir "s.json").points[1].samples == 2)
    end)
    assert.equal(2, #longer.points[2].samples)
  end)

  it("outlasts a command that is interrupted or killed, as its report does #unsanitized #timed", function()
    local dir <close> = support.folder()
    local before, page = finished(dir "s.json"), dir("s.html", "the old page")
    for _, signal in ipairs { "INT", "KILL" } do
      local line = ("[ {p} = 1 ] || { kill -%s $(cat %s); sleep 5; }"):format(signal, dir "pid")
      local command = support.parlab_command("scale", "-p", "1,2", "--warmup", "0", "--ignore-load",
        "--save", dir "s.json", "--report", page, "--shell", "--", line)
      support.shell(("echo $$ >%s; exec %s"):format(dir "pid", command))
      assert.same({ before, "the old page" }, { support.read(dir "s.json"), support.read(page) })
      assert.equal(1, #pl.load(dir "s.partial.json"):rows())
      os.remove(dir "s.partial.json")
    end
  end)
end)
