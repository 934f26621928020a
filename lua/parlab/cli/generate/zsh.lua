-- Completion for zsh: a file of fpath, or a script to source after compinit.

local SCRIPT = [=[
#compdef parlab
# Written by `parlab --completion zsh`.
_parlab() {
    local -a options
    local operand dashes
    if (( CURRENT > 2 )) && [[ $words[2] != -* ]]; then
        shift words
        (( CURRENT-- ))
    fi
    case $words[1] in
@CASES@
    esac

    dashes=${words[(ie)--]}
    if [[ $operand == *_command_names* ]] && (( dashes < CURRENT )); then
        shift $dashes words
        (( CURRENT -= dashes ))
        _normal
    else
        _arguments -S : $options $operand
    fi
}

_parlab_commands() {
    local -a commands=(
@COMMANDS@
    )
    _describe command commands
}

if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
    _parlab "$@"
else
    compdef _parlab parlab
fi]=]

local OPERANDS = { FILE = "*:file:_files", COMMAND = "*:command:_command_names -e" }

---@param word string
---@return string
local function quote(word)
  return "'" .. word:gsub("'", "'\\''") .. "'"
end

---@param words string
---@return string
local function escape(words)
  return (words:gsub("[][:\\]", "\\%0"))
end

---@param option parlab.OutlineEntry
---@return string how `_arguments` is to complete its value
local function value_of(option)
  if not option.argument then
    return ""
  end
  local action = option.values and ("(%s)"):format(table.concat(option.values, " "))
    or option.argument == "FILE" and "_files"
    or " "
  return ("%s%s:%s"):format(option.is_optional and "::" or ":", escape(option.argument), action)
end

---@param pattern string
---@param command parlab.Outline
---@param operand? string
---@return string
local function case_of(pattern, command, operand)
  local lines = { ("        %s) options=("):format(pattern) }
  for _, option in ipairs(command.options) do
    local count = option.repeats and "*" or ("(%s)"):format(table.concat(option.names, " "))
    local help = escape(option.help:gsub("%.$", "") --[[@as string]])
    for _, name in ipairs(option.names) do
      local joint = option.argument and (name:find("^%-%-") and "=" or "+") or ""
      local spec = ("%s%s%s[%s]%s"):format(count, name, joint, help, value_of(option))
      table.insert(lines, "            " .. quote(spec))
    end
  end
  table.insert(lines, ("        ) operand=%s ;;"):format(quote(operand or "")))
  return table.concat(lines, "\n")
end

---@param parlab parlab.Outline
---@return string
return function(parlab)
  local cases, commands = {}, {}
  for i, command in ipairs(parlab.commands) do
    local operand = command.operand and OPERANDS[command.operand.argument]
    cases[i] = case_of(command.name, command, operand)
    commands[i] = "        " .. quote(command.name .. ":" .. command.summary:gsub("%.$", ""))
  end
  table.insert(cases, case_of("*", parlab, "1:command:_parlab_commands"))
  local parts = { CASES = table.concat(cases, "\n"), COMMANDS = table.concat(commands, "\n") }
  return (SCRIPT:gsub("@(%u+)@", parts))
end
