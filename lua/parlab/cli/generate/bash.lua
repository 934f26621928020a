-- Completion for bash. argparse's own breaks a file's name at its spaces, offers files for numbers,
-- and does not see where the measured command begins. The last two hold for its other shells too.
local tables = require "parlab.base.tables"

local SCRIPT = [=[
# Written by `parlab --completion bash`.
_parlab() {
    local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} options operand i
    local -A values
    COMPREPLY=()
    case $((COMP_CWORD > 1)):${COMP_WORDS[1]} in
@CASES@
    esac

    for ((i = 2; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == -- ]] || continue
        if [[ $operand == COMMAND ]] && declare -F _command_offset >/dev/null; then
            _command_offset $((i + 1))
        else
            compopt -o default
            [[ $operand == COMMAND ]] && ((COMP_CWORD == i + 1)) && [[ $word != */* ]] &&
                mapfile -t COMPREPLY < <(compgen -c -- "$word")
        fi
        return 0
    done

    # bash makes three words of --option=value.
    [[ $word == = ]] && word=
    [[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}
    if [[ $option == -* && ${values[$option]+set} && $word != --* ]]; then
        operand=${values[$option]}
    elif [[ $word == -* || ! $word && (! $operand || $operand == COMMAND) ]]; then
        operand=$options
    fi
    case $operand in
        FILE | COMMAND) compopt -o default ;;
        *) mapfile -t COMPREPLY < <(compgen -W "$operand" -- "$word") ;;
    esac
}
complete -F _parlab parlab]=]

---@param pattern string
---@param command parlab.Outline
---@param operand string a list of words, "FILE" or "COMMAND"
---@return string
local function case_of(pattern, command, operand)
  local names, values = {}, {}
  for _, option in ipairs(command.options) do
    tables.append(names, option.names)
    for _, name in ipairs(option.argument and option.names or {}) do
      local offered = option.argument == "FILE" and "FILE" or table.concat(option.values or {}, " ")
      table.insert(values, ("[%s]='%s'"):format(name, offered))
    end
  end
  return table.concat({
    ("        %s)"):format(pattern),
    ("options='%s'"):format(table.concat(names, " ")),
    ("values=(%s)"):format(table.concat(values, " ")),
    ("operand='%s' ;;"):format(operand),
  }, "\n            ")
end

---@param parlab parlab.Outline
---@return string
return function(parlab)
  local cases = tables.map(parlab.commands, function(command)
    local operand = command.operand and command.operand.argument or ""
    return case_of("1:" .. command.name, command, operand)
  end)
  local names = tables.pluck(parlab.commands, "name")
  table.insert(cases, case_of("*", parlab, table.concat(names, " ")))
  return (SCRIPT:gsub("@(%u+)@", { CASES = table.concat(cases, "\n") }))
end
