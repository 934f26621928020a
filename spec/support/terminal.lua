local pl = require "parlab"
local support = require "spec.support"

--- Starts a command in a tmux server of its own, which ends with the returned value.
return function(dir, command)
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
      tmux("send-keys", "--", table.unpack(keys))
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
