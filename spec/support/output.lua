-- busted's plain output, closed by one line that scripts can read: "N passed, N failed".

--- A spec that reads real clocks can fail because another program ran. Where spec/run names a file
--- for them, such specs are listed in it, to be run again alone. Returns how many.
local function list_for_repeat(problems)
  local path, count = os.getenv("SPEC_REPEATS") or "", 0
  for _, problem in ipairs(path ~= "" and problems or {}) do
    if problem.element.descriptor == "it" and problem.name:find("#timed") then
      local list <close> = assert(io.open(path, "a"))
      list:write(("^%s$\t%s\n"):format(problem.name:gsub("[%p%c]", "."), arg[#arg]))
      count = count + 1
    end
  end
  return count
end

return function(options)
  local handler = require("busted.outputHandlers.plainTerminal")(options)
  require("busted").subscribe({ "exit" }, function()
    local repeated = list_for_repeat(handler.failures) + list_for_repeat(handler.errors)
    local failed = handler.failuresCount + handler.errorsCount - repeated
    local later = repeated > 0 and (", %d to repeat"):format(repeated) or ""
    print(("%d passed, %d failed%s"):format(handler.successesCount, failed, later))
    return nil, true
  end)
  return handler
end
