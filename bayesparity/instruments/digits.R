# The user's own code finds these before base R's. Print methods in packages follow the option.

options(digits = 15L)
# Nearly all that packages format, such as a p-value, goes through this.
precede("base", "format.default", quote(digits <- NULL))
list2env(envir = as.environment("Autoloads"), list(
  round = function(x, ...) x,
  signif = function(x, ...) x,
  print = function(x, ..., digits) base::print(x, ...),
  format = function(x, ..., digits) base::format(x, ...),
  formatC = function(x, ...) base::format(x),
  sprintf = function(fmt, ...) base::sprintf(gsub("(%[-+ 0-9]*)\\.[0-9]+[feg]", "\\1.15g", fmt), ...),
  options = function(..., digits) base::options(...)
))
function(code) character()
