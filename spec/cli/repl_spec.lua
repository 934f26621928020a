local complete = require "parlab.repl.complete"
local pl = require "parlab"
local support = require "spec.support"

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
end)

describe("Tab", function()
  local locals = { pl = pl, study = pl.study { p = { 1 }, time = { 1 } }, a = pl.zeros(1) }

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

  it("lists the choices", function()
    assert.same({ "", "usl usl_peak" }, { complete(locals, "pl.laws.usl") })
  end)
end)

describe("parlab repl in a terminal #unsanitized", function()
  --- Starts a command in a tmux server of its own, which ends with the returned value.
  local function terminal(dir, command)
    local function tmux(...)
      local words = { "tmux", "-u", "-f", "/dev/null", "-S", dir "socket", ... }
      for i, word in ipairs(words) do
        words[i] = support.quote(word)
      end
      return support.shell(table.concat(words, " ")).out
    end
    tmux(
      "new",
      "-d",
      "-x",
      "100",
      "-y",
      "60",
      ("export HOME=%s; unset PARLAB_HISTORY; %s; sleep 300"):format(dir.path, command)
    )
    --- Types the keys, and waits until the screen ends as expected.
    return setmetatable({}, {
      __call = function(_, keys, ending)
        tmux("send-keys", table.unpack(keys))
        local deadline, screen = pl.clock() + 30
        repeat
          screen = tmux("capture-pane", "-p"):gsub("%s+$", "")
          assert(pl.clock() < deadline, ("expected %q at the end of:\n%s"):format(ending, screen))
        until screen:sub(-#ending) == ending
      end,
      __close = function()
        tmux("kill-server")
      end,
    })
  end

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
      "status 0\nparlab " .. pl.version .. ". pl.help() explains, and Ctrl-D leaves.\n>"
    )
    press({ "Up", "Up", "Enter" }, "> 2 * pl.laws.gustafson(0.25, 5)\n8.0\n>")
    support.contains("#'é'\n", support.read(dir ".parlab_history"))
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
