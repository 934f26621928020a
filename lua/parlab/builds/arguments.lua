-- The command line of make or ninja, as getopt reads it.

---Only the last value of each option is kept. `--jobs` counts as `-j`.
---@param words string[] without the program
---@param with_value string the letters of the options that take one
---@return table<string, string> values by letter
---@return string[] operands
return function(words, with_value)
  local values, operands, position = {}, {}, 1
  while words[position] do
    local word = words[position]:gsub("^%-%-jobs=?", "-j")
    local letter, value = word:match(("^%%-[^-%s]*([%s])(.*)"):format(with_value, with_value))
    -- Make's -j may go without its number.
    if value == "" and (letter ~= "j" or tonumber(words[position + 1])) then
      position = position + 1
      values[letter] = words[position]
    elseif letter then
      values[letter] = value
    elseif not word:find("^%-") then
      table.insert(operands, word)
    end
    position = position + 1
  end
  return values, operands
end
