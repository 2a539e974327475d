std = "lua54"
max_line_length = 80
self = false
exclude_files = { ".build" }
files["spec"] = { std = "+busted" }
files["spec/boundary/scenarios"] = { read_globals = { "host" } }
files["lua/kbp/meta"] = { unused = false }
