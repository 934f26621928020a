---@meta
-- Written by `make reference` from the schemas of options. Change those.

