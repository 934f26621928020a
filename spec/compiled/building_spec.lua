local lfs = require "lfs"
local pl = require "parlab"
local support = require "spec.support"

describe("pl.kernel", function()
  it("returns a compile error with the line that has it", function()
    for expected, options in pairs {
      ["^body:2: error: .*missing.*\n    x%[i%] %+= missing;$"] = { body = "x[i] = 1;\nx[i] += missing;" },
      ["^body:1: error: .*subscript is not an integer"] = { body = "x[0.5] = 1;" },
      ["^body:1: error: .*nowhere"] = { body = "x[i] = nowhere(1);" },
      ["^body:2: error: expected '%)'"] = { body = "\nx[i] = (1;" },
      ["^helpers:3: error: "] = { body = "", helpers = "\n\nint f(void) { return 1 +; }" },
      ["^body:1: error: .*abs"] = { body = "x[i] = abs(x[i]);" },
      ["^helpers:2: error: expected '%)'"] = { body = "", helpers = "\n(", constants = { T = "int" } },
      ["^body:2: .*runs the loop over i"] = { body = "\nfor (int i = 0; i < n; i++) x[i]++;" },
      ["^body:1: .*only atomic and simd, not critical"] = { body = "#pragma omp critical\nx[0]++;" },
      ["^body:1: .*as in: result %+= x"] = { body = "result = x[i];", reduce = "sum" },
      ["^body:2: .*as in: result %+= x"] = { body = "\nresult *= x[i];", reduce = "sum" },
      ["^body:1: .*as in: result = max"] = { body = "result += x[i];", reduce = "max" },
      ["^body:1: .*as in: result %+="] = { body = "return x[i];", reduce = "sum" },
      ["^body:1: .*as in: result %+"] = { body = "result = max(x[i], result);", reduce = "sum" },
      ["^body:1: .*as in: result = min"] = { body = "result = fmax(result, x[i]);", reduce = "min" },
      ["^body:2: .*as in: result = max"] = { body = "\nresult = result + x[i];", reduce = "max" },
      ["^body:1: .*x must not depend on it"] = { body = "result += x[i]; x[i] = result;", reduce = "sum" },
      ["^body:2: .*x must not depend on it"] = { body = "if (i > result) {\nx[0] = result = i; }", reduce = "max" },
      ["^body:3: .*x must not depend on it"] = { body = "if (i > result) {\nresult = i;\nx[0]++; }", reduce = "max" },
      ["^body:2: .*break cannot end"] = { body = "while (x[i] > 1) break;\nif (x[i] < 0) break;" },
      ["^body:1: .*would change count"] = { body = "static int count = 0; x[count++] = 1;" },
      ["^body:1: .*would change seen"] = { body = "seen[1] += x[i];", helpers = "double a = 1, seen[2];" },
      ["^helpers:2: .*would change s "] = { body = "", helpers = "int f(void) { static int s;\nreturn ++s; }" },
      ["^body:1: error: .*return"] = { body = "return 2 * x[i];" },
      ["^body:2: error: .*total"] = { args = "double x[n], double total", body = "\nx[i] = total += x[i];" },
      ["%-fno%-such%-flag"] = { body = "", flags = "-fno-such-flag" },
    } do
      options.args = options.args or "double x[n]"
      local kernel, message = pl.kernel(options)
      assert.is_nil(kernel)
      assert.matches(expected, message)
    end
  end)

  it("takes what only looks like one of those mistakes", function()
    local kernel = assert(pl.kernel {
      args = "double x[n]",
      helpers = "int k = 2, steps[] = { 1, 2 }; int twice(int a) { int k = a; k *= 2; return k; }",
      body = [[static const int one = 1;
        do { switch (k) { case 2: break; } break; } while (1);
        x[i] = twice(steps[i]) + one;
        if (x[i] > result) result = max(result, min(x[i], 4) * 2 + 1);]],
      reduce = "max",
    })
    local x = pl.zeros(2)
    assert.same({ 7, { 3, 5 } }, { kernel(x, { p = 1 }), x:totable() })
  end)

  it("passes over a NaN on either side of min, and compares any byte as a char", function()
    local kernel = assert(pl.kernel {
      args = "const double x[n], const char s[n]",
      body = "char c = s[i]; if (c == s[i]) result = min(x[i], result);",
      reduce = "min",
    })
    for p = 1, 3 do
      assert.equal(1, kernel(pl.array { 1, 0 / 0, 5 }, pl.array "éa", { p = p }))
    end
  end)

  it("refuses arguments that it cannot have", function()
    for args, expected in pairs {
      ["short x[n]"] = "the type of x must be double, float, long",
      ["double x[a][b][c]"] = "x has 3 dimensions",
      ["double x[2 * n]"] = "a size in args must be a name, a whole number, or such as n + 1",
      ["double x[n], double x[n]"] = "the name x is given twice",
      ["double x[n], double n"] = "n is a size, so as an argument it must be a whole number",
      ["double i[n]"] = "an argument cannot be i",
      ["double x[n], int for"] = "an argument must be a name in C",
      ["x"] = "each of args must be such as",
      ["const double x[n]"] = "the kernel would give nothing",
    } do
      support.contains("pl.kernel: " .. expected, support.error_of(pl.kernel, { args = args, body = "" }))
    end
  end)

  it("loses no update that is marked atomic", function()
    local count = assert(pl.kernel { args = "long h[n]", body = "#pragma omp atomic\nh[i % n]++;" })
    assert.same({ 2e6, 2e6 }, count(pl.zeros(2, "i64"), { range = 4e6, p = 4 }):totable())
  end)

  it("gives a kernel that is defined again its new meaning, and the old one keeps its own", function()
    local old = assert(pl.kernel { body = "result += K;", constants = { K = 1 }, reduce = "sum" })
    local new = assert(old:with { constants = { K = -0.25 } })
    assert.same({ 4, -1 }, { old { range = 4 }, new { range = 4 } })
  end)
end)

describe("the cache of kernels #unsanitized", function()
  local PRINT_SIX = [[print(assert(pl.kernel { body = "result += i;", reduce = "sum" }) { range = 4 })]]

  local function files_in(folder)
    local paths = {}
    for name in lfs.dir(folder) do
      paths[#paths + 1] = name:find("^%.%.?$") == nil and folder .. "/" .. name or nil
    end
    return paths
  end

  --- Returns a function that runs code with a compiler which keeps count, and returns that count.
  local function counting(dir)
    dir("cc", ('#!/bin/sh\necho >> %s\nexec cc "$@"\n'):format(dir("calls", "")))
    os.execute("chmod +x " .. dir "cc")
    return function(code, expected)
      local run = support.lua(code, ("cd %s && CC=./cc XDG_CACHE_HOME=$PWD"):format(dir.path))
      assert.same({ "", expected }, { run.err, run.out })
      return #support.read(dir "calls")
    end
  end

  it("spares a later process the compiler, unless the file or the compiler has changed", function()
    local dir <close> = support.folder()
    local run = counting(dir)
    assert.same({ 1, 1 }, { run(PRINT_SIX, "6.0\n"), run(PRINT_SIX, "6.0\n") })
    assert.equal("rwx------", lfs.attributes(dir "parlab/kernels", "permissions"))
    local library = files_in(dir "parlab/kernels")[1]
    support.write(library, support.read(library):sub(1, 5000))
    assert.equal(2, run(PRINT_SIX, "6.0\n"))
    dir("cc", support.read(dir "cc") .. "# a new version\n")
    assert.equal(3, run(PRINT_SIX, "6.0\n"))
    os.execute("chmod 777 " .. dir "parlab/kernels")
    assert.equal(4, run(PRINT_SIX, "6.0\n"), "others could have written that file")
    assert.equal(2, #files_in(dir "parlab/kernels"))
  end)

  it("notices a change in a header of the user's", function()
    local dir <close> = support.folder()
    local run, code = counting(dir), PRINT_SIX:gsub('i;"', [[K;", helpers = '#include "k.h"']])
    dir("k.h", "#define K 1")
    run(code, "4.0\n")
    dir("k.h", "#define K 10")
    run(code, "40.0\n")
  end)

  it("is filled by several processes at once", function()
    local dir <close> = support.folder()
    local command = "$LUA -l pl=parlab -e " .. support.quote(PRINT_SIX)
    local run = support.shell(("export XDG_CACHE_HOME=%s; %s wait"):format(dir.path, (command .. " & "):rep(3)))
    assert.same({ "", ("6.0\n"):rep(3) }, { run.err, run.out })
    assert.equal(1, #files_in(dir "parlab/kernels"))
  end)

  it("is not needed, but a compiler is, and clang will do", function()
    local dir <close> = support.folder()
    local homeless = "env -u HOME -u XDG_CACHE_HOME CC=clang TMPDIR=" .. dir.path
    assert.equal("6.0\n", support.lua(PRINT_SIX, homeless).out)
    assert.same({}, files_in(dir.path))
    support.contains("the C compiler no-cc, which the variable CC names", support.lua(PRINT_SIX, "CC=no-cc").err)
    support.shell(("ln -s $(command -v $LUA) %s"):format(dir.path))
    support.contains("there is no cc, gcc or clang on the PATH", support.lua(PRINT_SIX, "CC= PATH=" .. dir.path).err)
  end)
end)
