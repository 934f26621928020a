-- Every public function, misused. PARLAB_FUZZ=300 tries every value in every place.
local lfs = require "lfs"
local support = require "spec.support"

local quote = support.quote

describe("a public function that is misused #fuzz", function()
  it("gives an error that names it, and never crashes or hangs", function()
    local dir <close> = support.folder()
    local built = support.shell(
      "env -u LD_PRELOAD cc -shared -fPIC -Icsrc/include $(pkg-config --cflags $LUA_PACKAGE)"
        .. " spec/hardening/rig.c -lm -o "
        .. quote(dir "rig.so")
    )
    assert.equal(0, built.code, built.err)

    -- The path holds three harmless commands and a compiler. A large size must not fill the memory.
    assert(lfs.mkdir(dir "bin"))
    for _, name in ipairs { "echo", "true", "seq", "cc", "as", "ld" } do
      assert(lfs.link("/usr/bin/" .. name, dir("bin/" .. name), true))
    end
    local sanitizer, tries = os.getenv("ASAN_OPTIONS"), os.getenv("PARLAB_FUZZ")
    local command = {
      sanitizer and "" or "ulimit -d 2000000 &&",
      "cd " .. quote(dir.path) .. " &&",
      sanitizer and "ASAN_OPTIONS=" .. quote(
        sanitizer .. ":max_allocation_size_mb=256:detect_leaks=0:verify_asan_link_order=0"
      ) or "",
      "OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_plm=isolated OMPI_MCA_pml=ob1 OMPI_MCA_btl=self",
      'CC=cc HOME="$PWD" TMPDIR="$PWD" PATH="$PWD/bin" "$(command -v $LUA)" -e',
      quote(("package.path = %q .. package.path"):format(lfs.currentdir() .. "/?.lua;")),
      quote(lfs.currentdir() .. "/spec/hardening/misuse.lua"),
      tries or 1,
    }
    local run = support.shell(table.concat(command, " "), tries and 7200)
    local current = support.shell("cat " .. quote(dir "current")).out
    assert.equal(0, run.code, run.err .. current)
    assert.matches("^%d%d%d%d+ calls, 0 faults\n$", run.out)
  end)
end)
