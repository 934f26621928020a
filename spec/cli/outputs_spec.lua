local lfs = require "lfs"
local pl = require "parlab"
local support = require "spec.support"

local contains, quote = support.contains, support.quote

local TIMINGS = "name,p,time\nA,1,8\nA,2,4\nB,1,6\nB,2,5\n"
local GRAPH = "digraph { a [cost=1]; b [cost=2]; a -> b }"
local PROFILE = '{"processors": 8, "peak": 1e11, "bandwidth": 1e10}'

-- Runs a shell line in the folder, where `parlab` is the command.
local function run_in(dir, line)
  local bin = support.build:gsub("^[^/]", lfs.currentdir() .. "/%0") .. "/bin"
  return support.shell(("cd %s && PATH=%s:$PATH && %s"):format(quote(dir.path), quote(bin), line))
end

local fails = support.fails

local function contents(dir)
  return run_in(dir, "find . -type f | sort | xargs -d '\\n' cksum").out
end

describe("an output", function()
  local function workplace()
    local dir = support.folder()
    for name, bytes in pairs {
      ["in.csv"] = TIMINGS,
      ["in 2.csv"] = TIMINGS,
      ["g.dot"] = GRAPH,
      ["m.json"] = PROFILE,
      ["build.ninja"] = "",
      [".ninja_log"] = "# ninja log v5\n",
    } do
      dir(name, bytes)
    end
    local links = "mkdir sub; ln -s .. sub/up; ln in.csv hard.csv; ln -s in.csv soft.csv; "
      .. "ln -s in.csv in.html; ln -s in.csv in.dot; ln -s g.dot g.json; ln -s new.csv early.csv; "
      .. "ln -s build.ninja build.dot; ln .ninja_log log.json"
    assert.equal(0, run_in(dir, links).code)
    return dir
  end

  it("never replaces an input or another output", function()
    local dir <close> = workplace()
    local before = contents(dir)
    for _, line in ipairs {
      "analyze in.csv --series A --save in.csv",
      "analyze in.csv --series A --save ./sub/up/in.csv",
      "analyze in.csv --series A --save hard.csv",
      "analyze in.csv --series A --save soft.csv",
      "analyze soft.csv --series A --save in.csv",
      "analyze --series A --save in.csv < in.csv",
      "analyze /dev/stdin --series A --save in.csv < in.csv",
      "analyze in.csv --series A --predict 2 --on m.json --save m.json",
      "analyze in.csv --series A --save new.csv --save sub/../new.csv",
      "analyze in.csv --series A --save new.csv --save early.csv",
      "analyze in.csv --series A --save m.json >> m.json",
      "compare in.csv --series A --series B --report in.html",
      "dag g.dot --save g.dot",
      "dag -p 2 --trace g.json < g.dot",
      "dag g.dot --costs in.csv --save in.dot",
      "dag g.dot --log in.csv --save in.dot",
      "dag . --save build.dot",
      "dag build.ninja -p 2 --trace log.json",
      "machine --load m.json --save m.json",
      "scale --kernel sum --machine m.json --save m.json",
      "scale --script in.csv --save in.csv",
    } do
      fails(2, "is the same file as", run_in(dir, "parlab " .. line))
    end
    assert.equal(before, contents(dir))
  end)

  it("never replaces a file that the measured command names", function()
    local dir <close> = workplace()
    local before = contents(dir)
    for _, line in ipairs {
      "--save hard.csv -- wc in.csv",
      "--save in.csv -- dd if=in.csv",
      "--save in.csv -- grep -fin.csv",
      "--save in.csv --shell 'wc<in.csv|cat'",
      "--save in.csv --shell 'wc $PWD/in.csv'",
      "--save in.csv --shell 'wc *.csv'",
      "--save 'in 2.csv' -p 1,2 -- wc 'in {p}.csv'",
      [[--save 'in 2.csv' -- sh -c 'wc "in 2.csv"']],
      [[--save 'in 2.csv' -- sh -c 'wc in\ 2.csv']],
      "--save in.csv --baseline 'wc in.csv' true",
      "--save in.csv --env DATA=in.csv true",
      "--save new.csv --prepare 'cp in.csv new.csv' true",
    } do
      fails(2, "the same file as the measured command's", run_in(dir, "parlab scale " .. line))
    end
    assert.equal(before, contents(dir))
  end)

  it("may replace any other file, and is written through a link", function()
    local dir <close> = workplace()
    local line = "parlab scale -p 1 --runs 1 --save m.json --save early.csv -- echo 2 '*' 3"
    assert.equal(0, run_in(dir, line).code)
    assert.equal("echo 2 * 3", assert(pl.load(dir "m.json")).name)
    assert.equal(1, #assert(pl.load(dir "new.csv")).points)
  end)
end)

describe("before it measures, the command refuses", function()
  it("a path that cannot be written", function()
    local dir <close> = support.folder()
    run_in(dir, "mkdir folder.json; touch file; ln -s loop.json loop.json; ln -s no/a far.json")
    for path, reason in pairs {
      ["no/a.json"] = "No such file or directory",
      ["far.json"] = "No such file or directory",
      ["folder.json"] = "Is a directory",
      ["file/a.json"] = "Not a directory",
      ["loop.json"] = "Too many levels",
      [("x"):rep(600) .. ".json"] = "File name too long",
    } do
      fails(1, reason, run_in(dir, ("parlab scale --save %s touch ran"):format(path)))
      fails(1, reason, run_in(dir, "parlab machine --probe --budget 1h --save " .. path))
      fails(1, reason, run_in(dir, "parlab dag absent.dot -p 2 --trace " .. path))
    end
    fails(1, "No such file", run_in(dir, "parlab scale --report no/a.html touch ran"))
    fails(1, "standard output is closed", run_in(dir, "parlab scale touch ran >&-"))
    assert.equal("far.json\nfile\nfolder.json\nloop.json\n", run_in(dir, "ls -A").out)
  end)

  it("a question that the study could not answer", function()
    local dir <close> = support.folder()
    dir("m.json", PROFILE)
    dir("bare.json", '{"processors": 8}')
    for options, part in pairs {
      ["--size 5"] = "--size picks one of the sizes of -n",
      ["-n 5 --scaling weak --size 5"] = "--size picks one of the sizes of -n",
      ["-n 5,6 --size 7"] = "--size must be 5 or 6, got 7",
      ["-n 5 --fit sized"] = "sized needs at least two problem sizes",
      ["-p 1,2 --fit usl"] = "usl has 3 parameters",
      ["-p 1,2,8 --fit usl"] = "usl has 3 parameters",
      ["--predict 2 --on m.json"] = "needs the study of a kernel",
      ["--predict 2 --on bare.json"] = "the machine has no rates",
      ["-p 1,8 --min-efficiency 0.5"] = "needs two processor counts",
      ["-p 2 --report a.svg --plot karp_flatt"] = "--plot karp_flatt needs",
      ["--time-from x --report a.svg --plot losses"] = "--plot losses needs",
    } do
      fails(2, part, run_in(dir, ("parlab scale --processors 4 %s touch ran"):format(options)))
    end
    for options, part in pairs {
      ["sum --predict 2 --on m.json"] = "whose rates it lacks",
      ["sum --probe --predict 9 --on m.json"] = "at most the machine's 8 processors",
      ["sum --probe -p 2 --predict 2 --on m.json"] = "needs a run at p = 1",
      ["queens --probe --report a.svg --plot roofline"] = "a kernel that does flops",
    } do
      fails(2, part, run_in(dir, "parlab scale --save a.json --kernel " .. options))
    end
    assert.equal("bare.json\nm.json\n", run_in(dir, "ls -A").out)
  end)
end)

describe("what was measured", function()
  local SCALE = "parlab scale -p 1,2 --processors 2 --runs 2 --time-from took --shell "

  local function assert_rescued(dir, run)
    local path = assert(run.err:match("the samples are in ([^\n]+)"), run.err)
    assert.same({ 7, 7 }, assert(pl.load(dir(path))).points[1].samples)
    return path
  end

  it("goes to another file if its own can no longer be written", function()
    for _, output in ipairs { "--save out/a.json", "--save a.md --report out/a.html" } do
      local dir <close> = support.folder()
      local run = run_in(dir, "mkdir out; " .. SCALE .. output .. " 'rm -rf out; echo took 7'")
      fails(1, "cannot write out/a.", run)
      assert_rescued(dir, run)
    end
  end)

  it("is kept if standard output is full, or has lost its reader #timed", function()
    local dir <close> = support.folder()
    assert_rescued(dir, run_in(dir, SCALE .. "'echo took 7' >/dev/full"))
    local waits = "'until [ -e gone ]; do sleep 0.01; done; echo took 7'"
    assert_rescued(dir, run_in(dir, SCALE .. waits .. " | (exec <&-; touch gone)"))
    local run = run_in(dir, SCALE .. "--save a.json 'echo took 7' >/dev/full")
    assert.equal("a.json", assert_rescued(dir, run))
  end)

  it("is kept if failed runs leave a question without an answer", function()
    local dir <close> = support.folder()
    assert_rescued(dir, run_in(dir, SCALE .. "--json --fit amdahl '[ {p} = 1 ] && echo took 7'"))
  end)

  it("goes to the home folder if the current one is gone", function()
    local dir <close> = support.folder()
    local line = "mkdir a; export HOME=$PWD; cd a; " .. SCALE
    local run = run_in(dir, line .. "--save a.json 'rm -rf ~/a; echo took 7' 2>&1")
    local path = assert(run.out:match("the samples are in (/[^\n]+)"), run.out)
    contains(dir.path, path)
    assert.same({ 7, 7 }, assert(pl.load(path)).points[1].samples)
  end)

  it("is kept if it is a profile #unsanitized", function()
    local dir <close> = support.folder()
    local run = run_in(dir, "parlab machine --probe --budget 0.05 >/dev/full")
    fails(1, "cannot write the output", run)
    local path = assert(run.err:match("the profile is in ([^\n]+)"))
    assert.is_true(assert(pl.load_machine(dir(path))).bandwidth > 0)
  end)
end)
