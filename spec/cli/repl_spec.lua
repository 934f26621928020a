local complete = require "parlab.repl.complete"
local pl = require "parlab"
local support = require "spec.support"
local terminal = require "spec.support.terminal"

local function piped(input)
  return support.shell(
    ("printf %%s %s | %s"):format(support.quote(input), support.parlab_command("repl"))
  )
end

describe("parlab repl", function()
  it("prints expressions, and waits for the rest of a statement", function()
    local run =
      piped "pl.laws.amdahl(0.2, 4), nil\nfor i = 1, 2 do -- on\nprint(i)\nend\n1 +\n2\n{ a = { 1 } }\npl.zeros\n"
    assert.same({
      out = "2.5\tnil\n1\n2\n3\n{ a = { 1 } }\nfunction pl.zeros(shape, dtype?)\n",
      err = "",
      code = 0,
    }, run)
  end)

  it("keeps locals, as the upvalues that they are", function()
    local run = piped [[
local n = 1; function count() n = n + 1 end
count()
n, _G.n
local function get() return n, pl end
n = 10
local n = "new"
n, (get()), (debug.getupvalue(get, 1)), (debug.getupvalue(get, 2))
]]
    assert.same({ out = "2\tnil\nnew\t10\tn\tpl\n", err = "", code = 0 }, run)
  end)

  it("keeps a constant, which also hides an earlier local or a global", function()
    local run = piped [[
local a = 1; b = 2
local a <const> = 5; local b <const> = nil; local c <const> = "c"
a, b, c, _G.b
]]
    assert.same({ out = "5\tnil\tc\t2\n", err = "", code = 0 }, run)
  end)

  it("goes on after an error, and shows only the user's calls", function()
    local run =
      piped "x = = 1\npl.study {}\nerror { code = 1 }\nfunction f()\nerror('no', 0)\nend\nf()\n7\nif x then\n"
    assert.same({ "7\n", 1 }, { run.out, run.code })
    assert.matches(
      "^stdin:1: unexpected symbol near '='\npl.study: [^\n]*\n{ code = 1 }\nno\n.*'end' expected near <eof>\n$",
      run.err
    )
    assert.not_matches("%.lua", run.err)
  end)

  it("keeps the last result in _, past statements, nil and errors", function()
    local run = piped "1 + 2\n_ * 2\nlocal _, b = 0, 1\n7, 8\nx = 1\nnil\nerror()\n_\n"
    assert.equal("3\n6\n7\t8\nnil\n7\n", run.out)
  end)

  it("takes help with or without brackets and quotes", function()
    local help = require("parlab.help").text
    local run = piped [[
help
help(pl.laws.cost)
help pl.laws.cost
help false sharing
local a = pl.zeros(1)
help a
]]
    local cost = help(pl.laws.cost)
    local pages = { help(), cost, cost, help "false sharing", help(pl.zeros(1)), "" }
    assert.equal(table.concat(pages, "\n"), run.out .. run.err)
  end)

  it("leaves at exit, unless that is the user's variable", function()
    assert.same({ out = "1\n", err = "", code = 0 }, piped "1\nexit\n2\n")
    assert.same({ out = "", err = "", code = 3 }, piped "if true then quit(3) end\n2\n")
    assert.equal(1, piped("error()\nexit\n").code)
    assert.equal("4\n5\n", piped("exit = 4\nexit\nlocal help = 5\nhelp\n").out)
  end)

  it("suggests the name that was meant, and none for a plain nil or another error", function()
    local run = piped [[
pl.laws.amdhal
pl.laws.amdhal(0.1, 4)
pl.amdahl(0.1, 4)
local study = pl.study { p = { 1 }, time = { 1 } }
study:perdict(4)
pritn(1)
]]
    local meant = {}
    for name in run.err:gmatch("did you mean (%S+)%?") do
      table.insert(meant, name)
    end
    local amdahl = "pl.laws.amdahl"
    assert.same({ amdahl, amdahl, amdahl, "study:predict", "print" }, meant)
    run = piped "nothing_like_it\nprint(prin, nil + 1)\nerror 'pl.laws.amdhal'\n"
    assert.not_matches("did you mean", run.err)
    run = piped "error(); pl.dag.chain(); pl.batch.write(); pl.opencl.device()\n"
    assert.not_matches("did you mean", run.err)
    run = piped "C = { size = 1 }; C.__index = C; setmetatable(C, C)\nC.sise.x\nhelp C.size\n7\n"
    assert.matches("\n7\n$", "\n" .. run.out)
  end)
end)

describe("Tab", function()
  local locals = { pl = pl, study = pl.study { p = { 1 }, time = { 1 } }, a = pl.zeros(1) }
  locals.setmetatable, locals.help = setmetatable, pl.help

  it("completes variables, fields and methods", function()
    for line, insertion in pairs {
      ["print(stu"] = "dy",
      ["x = pl.laws.amd"] = "ahl",
      ["study:dia"] = "gnose",
      ["a:tot"] = "able",
      ["x..setmeta"] = "table",
      ["nothing.at.a"] = "",
      ["study:poi"] = "",
      [""] = "  ",
    } do
      assert.equal(insertion, complete(locals, line), line)
    end
  end)

  it("completes options and their choices, also over several lines", function()
    for code, insertion in pairs {
      ["pl.measure { ker"] = "nel = ",
      ['pl.measure({ name = "}", -- {\n  p = { 1, 2 },\n  warm'] = "up = ",
      ["pl.measure { warmup = 1, warm"] = "",
      ["pl.measure { p = stu"] = "dy",
      ['pl.measure { kernel = "matm'] = 'ul"',
      ["pl.measure { schedule = 'dy"] = "namic'",
      ['pl.kernels.blur(a, { boundary = "w'] = 'rap"',
      ["pl.kernels.blur({ bound"] = "",
      ['pl.zeros(4, "u'] = '8"',
      ["study:plan { dead"] = "line = ",
      ["pl.dag.new():schedule { algo"] = "rithm = ",
      ["pl.dag.new():sched"] = "ule",
      ["unknown():setmeta"] = "",
      ["-- setmeta"] = "",
      ['help "pl.laws.gus'] = 'tafson"',
      ["help tutor"] = "ial.md",
    } do
      assert.equal(insertion, complete(locals, code), code)
    end
  end)

  it("completes paths", function()
    local dir <close> = support.folder()
    require("lfs").mkdir(dir "my runs")
    for _, name in ipairs { 'my runs/a "b".csv', "é1", "è2" } do
      dir(name, "")
    end
    local start = 'pl.load("' .. dir.path
    assert.equal(" runs/", complete(locals, start .. "/my"))
    assert.equal('a \\"b\\".csv"', complete(locals, start .. "/my runs/"))
    assert.same({ "", "my runs/ è2 é1" }, { complete(locals, start .. "/") })
    assert.equal("", complete(locals, start .. "/none/"))
  end)

  it("lists the choices", function()
    assert.same({ "", "usl usl_peak" }, { complete(locals, "pl.laws.usl") })
  end)
end)

describe("parlab repl in a terminal #unsanitized", function()
  local REPL = "trap : INT; " .. support.parlab_command("repl") .. "; echo status $?"

  it("edits, completes, and remembers across sessions", function()
    local dir <close> = support.folder()
    local press <close> = terminal(dir, REPL .. "; " .. REPL)
    press({}, "leaves.\n>")
    press({ "pl.laws.gus", "Tab", "(0.25, 5)", "Enter" }, "> pl.laws.gustafson(0.25, 5)\n4.0\n>")
    press({ "Up", "C-a", "2 * ", "Enter" }, "\n8.0\n>")
    press({ "#'é'", "Enter" }, "\n2\n>")
    press(
      { "C-d" },
      "status 0\nparlab " .. pl.version .. ". Tab completes, help explains, and exit leaves.\n>"
    )
    press({ "Up", "Up", "Enter" }, "> 2 * pl.laws.gustafson(0.25, 5)\n8.0\n>")
    support.contains("#'é'\n", support.read(dir ".parlab_history"))
  end)

  it("recalls a function of several lines whole, and edits inside it", function()
    local dir <close> = support.folder()
    local press <close> = terminal(dir, REPL .. "; " .. REPL)
    press({}, "leaves.\n>")
    press({ "function f()", "Enter" }, "\n>>")
    press({ "return 1 -- one", "Enter" }, "one\n>>")
    press({ "end ", "Enter" }, "end\n>")
    press({ "exit", "Enter" }, "leaves.\n>")
    press({ "Up", "Up" }, "> function f()\nreturn 1 -- one\nend")
    press({ "Left", "Left", "Left", "Up", "do return 2 end " }, "end return 1 -- one\nend")
    press({ "Enter" }, "\n>")
    press({ "f()", "Enter" }, "> f()\n2\n>")
  end)

  it("leaves a recalled entry whole on the screen after Ctrl-C inside it", function()
    local dir <close> = support.folder()
    dir(".parlab_history", "if true then\vprint 'é'\vend\n")
    local press <close> = terminal(dir, REPL)
    press({}, "leaves.\n>")
    press({ "Up", "Left", "Left", "Left", "Up", "f() " }, "> if true then\nf() print 'é'\nend")
    press({ "C-c" }, "> if true then\nf() print 'é'\nend^C\n>")
  end)

  it("outlives Ctrl-C at the prompt, in a loop and in a kernel", function()
    local dir <close> = support.folder()
    local press <close> = terminal(dir, REPL)
    press({}, "leaves.\n>")
    press({ "local kept = 42", "Enter" }, "42\n>")
    press({ "if kept then", "Enter" }, "\n>>")
    press({ "junk" }, ">> junk")
    press({ "C-c" }, "junk^C\n>")
    for _, endless in ipairs { "while true do end", "pl.kernels.queens(25)", "while true do end" } do
      press({ "print('go') " .. endless, "Enter" }, "\ngo")
      press({ "C-c" }, "interrupted\n>")
    end
    press({ "kept", "Enter" }, "> kept\n42\n>")
  end)

  it("hands over to the interpreter's prompt without libedit", function()
    local dir <close> = support.folder()
    local hide = [[LUA_INIT='package.preload["parlab.editor"] = error' ]]
    local press <close> = terminal(dir, hide .. support.parlab_command("repl"))
    press({}, "PUC-Rio\n>")
    press({ "pl.laws.amdahl(0.2, 4)", "Enter" }, "\n2.5\n>")
  end)
end)
