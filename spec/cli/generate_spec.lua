-- The man page through groff, and the completions in their own shells.
local support = require "spec.support"
local tables = require "parlab.base.tables"
local terminal = require "spec.support.terminal"

describe("the man page #unsanitized", function()
  it("is valid, and has each command's options as they are typed", function()
    local page = support.shell(support.parlab_command("--man") .. " | groff -man -ww -Tutf8 -P-cbu")
    assert.same({ "", 0 }, { page.err, page.code })
    for _, name in ipairs { "scale", "trace", "dag", "machine" } do
      local section = page.out:match("\nPARLAB " .. name:upper() .. "\n(.-)\n%u")
      for option in support.parlab(name, "--help").out:gmatch("\n   (%-%-[%l-]+)") do
        support.contains(option, section)
      end
    end
    support.contains("parlab compare [options] --measure 'OLD COMMAND' 'NEW COMMAND'", page.out)
  end)
end)

describe("completion #unsanitized", function()
  -- What is typed, and the line after Tab.
  local LINES = {
    { "parlab ana", "parlab analyze " },
    { "parlab scale --ignore", "parlab scale --ignore-load " },
    { "parlab scale --schedule dy", "parlab scale --schedule dynamic " },
    { "parlab scale --kernel=matm", "parlab scale --kernel=matmul " },
    { "parlab scale --runs my", "parlab scale --runs my" },
    { "parlab analyze --json my", "parlab analyze --json my\\ times.csv " },
    { "parlab machine --load my", "parlab machine --load my\\ times.csv " },
    { "parlab trace -p 4 -- whoam", "parlab trace -p 4 -- whoami " },
    { "parlab scale -- whoami --ignore", "parlab scale -- whoami --ignore" },
  }

  local SHELLS = {
    bash = "bash --rcfile script",
    fish = "fish --no-config -C 'set fish_autosuggestion_enabled 0; source script'",
    zsh = "(echo 'autoload compinit; compinit -Du'; cat script) > .zshrc; zsh -d",
  }

  for _, shell in ipairs(tables.keys(SHELLS)) do
    it("works in " .. shell, function()
      local dir <close> = support.folder()
      dir("script", support.parlab("--completion", shell).out)
      dir("my times.csv", "")
      local start = "cd %s; PATH=%s/bin:$PATH; %s"
      local build = support.quote(support.build)
      local press <close> = terminal(dir, start:format(dir.path, build, SHELLS[shell]))
      press({ "@" }, " @")
      for _, line in ipairs(LINES) do
        press({ "C-u", line[1], "Tab", "@" }, line[2] .. "@")
      end
    end)
  end
end)
